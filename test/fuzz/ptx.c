/* PTX text through to IR, which codegen_compile verifies when it is the output. */
#include "codegen/codegen.h"
#include "scan/scan.h"

/* Each family that lowering treats apart. The size picks one, so that mutation reaches all. */
static const char *const TARGETS[] = {"gfx803",  "gfx90a",  "gfx942",
                                      "gfx1030", "gfx1100", "gfx1201"};

static void compile(struct ptx_module *module, const struct target *target, struct diag *diag)
{
    for (size_t i = 0; i < ptx_info(module)->kernel_count; i++) {
        struct unit unit;
        struct buffer ir = {0};
        bool ok = ptx_unit(module, i, diag, &unit) &&
                  codegen_compile(&unit, target, CODEGEN_LLVM, diag, &ir);
        if (!ok && !diag->errors)
            abort();
        buffer_free(&ir);
    }
    ptx_check_rest(module, diag);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct stored_ptx stored = stored_from_text((struct span){data, size});
    struct buffer text = {0};
    struct diag diag = {0};
    if (scan_text(&stored, "input", &text, &diag)) {
        struct source source = {
            .name = "input", .text = (const char *)text.data, .size = text.size};
        struct ptx_module *module = ptx_parse(&source, 1, &diag);
        if (module) {
            compile(module, target_find(TARGETS[size % COUNT_OF(TARGETS)]), &diag);
            ptx_free(module);
        } else if (!diag.errors) {
            abort();
        }
    }
    buffer_free(&text);
    buffer_free(&diag.text);
    return 0;
}
