/* The public interface. */
#include "ptx2gcn/compiler.h"

#include "driver/emit.h"
#include "driver/native.h"
#include "os/folder.h"
#include "os/output.h"

struct ptx2gcn_compiler {
    struct inputs inputs;
    struct pipeline_options options;
    enum ptx2gcn_emit emit;
    struct diag diag;
    struct buffer result;
};

const char *ptx2gcn_version(void)
{
    return PTX2GCN_VERSION;
}

ptx2gcn_compiler *ptx2gcn_compiler_create(void)
{
    ptx2gcn_compiler *compiler = xcalloc(1, sizeof *compiler);
    ptx2gcn_compiler_set_targets(compiler, "all");
    return compiler;
}

void ptx2gcn_compiler_destroy(ptx2gcn_compiler *compiler)
{
    if (!compiler)
        return;
    inputs_free(&compiler->inputs);
    buffer_free(&compiler->diag.text);
    buffer_free(&compiler->result);
    free(compiler);
}

const char *ptx2gcn_compiler_errors(const ptx2gcn_compiler *compiler)
{
    return compiler->diag.text.size ? (const char *)compiler->diag.text.data : "";
}

/* Each call gets its own allowance of errors. */
static struct diag *start_call(ptx2gcn_compiler *compiler)
{
    compiler->diag.errors = 0;
    return &compiler->diag;
}

bool ptx2gcn_compiler_set_targets(ptx2gcn_compiler *compiler, const char *targets)
{
    struct target_list list = {0};
    if (!target_list_parse(&list, targets, native_targets, start_call(compiler)))
        return false;
    compiler->options.targets = list;
    return true;
}

void ptx2gcn_compiler_set_jobs(ptx2gcn_compiler *compiler, unsigned jobs)
{
    compiler->options.jobs = jobs < PIPELINE_MAX_JOBS ? jobs : PIPELINE_MAX_JOBS;
}

void ptx2gcn_compiler_set_emit(ptx2gcn_compiler *compiler, enum ptx2gcn_emit emit)
{
    compiler->emit = emit;
    compiler->options.output = emit == PTX2GCN_EMIT_ASM    ? CODEGEN_ASSEMBLY
                               : emit == PTX2GCN_EMIT_LLVM ? CODEGEN_LLVM
                                                           : CODEGEN_OBJECT;
}

void ptx2gcn_compiler_set_progress(ptx2gcn_compiler *compiler, ptx2gcn_progress_fn *progress,
                                   void *context)
{
    compiler->options.progress = progress;
    compiler->options.progress_context = context;
}

static bool add_input(ptx2gcn_compiler *compiler, struct input_file *file, const char *name)
{
    struct scan scan = {0};
    bool found = scan_input(file->bytes, name, &scan, start_call(compiler));
    if (!found)
        scan.modules.count = 0;
    inputs_add(&compiler->inputs, file, &scan, name, 0);
    return found;
}

bool ptx2gcn_compiler_add_file(ptx2gcn_compiler *compiler, const char *path)
{
    struct input_file file;
    return input_open(&file, path, start_call(compiler)) &&
           add_input(compiler, &file, input_name(path));
}

bool ptx2gcn_compiler_add_memory(ptx2gcn_compiler *compiler, const char *name, const void *data,
                                 size_t size)
{
    struct input_file file = {0};
    buffer_extend(&file.memory, 0);
    buffer_append(&file.memory, data, size);
    file.bytes = buffer_span(&file.memory);
    return add_input(compiler, &file, name);
}

/* To memory if `path` is NULL. */
static bool compile(ptx2gcn_compiler *compiler, const char *path)
{
    struct diag *diag = start_call(compiler);
    if (!compiler->inputs.modules.count) {
        diag_error(diag, "ptx2gcn", "no input");
        return false;
    }
    /* Scratch space beside the output is on a disk that has room, and proves it writable early. */
    char *folder = path && !os_is_stream(path) ? os_parent_folder(path) : NULL;
    struct product product;
    bool compiled = product_make(&product, &compiler->inputs, &compiler->options, folder,
                                 folder ? path : "the temporary folder", diag) &&
                    (path ? emit_to_file(&product, compiler->emit, path)
                          : emit_to_memory(&product, compiler->emit, &compiler->result));
    product_free(&product);
    free(folder);
    return compiled;
}

bool ptx2gcn_compile_to_file(ptx2gcn_compiler *compiler, const char *path)
{
    struct os_status status;
    if (!os_status(path, &status) || status.kind != OS_FOLDER)
        return compile(compiler, path);
    diag_error(start_call(compiler), path, "cannot write: it is a folder");
    return false;
}

bool ptx2gcn_compile_to_memory(ptx2gcn_compiler *compiler, const void **data, size_t *size)
{
    compiler->result.size = 0;
    buffer_extend(&compiler->result, 0);
    bool compiled = compile(compiler, NULL);
    *data = compiled ? compiler->result.data : NULL;
    *size = compiled ? compiler->result.size : 0;
    return compiled;
}
