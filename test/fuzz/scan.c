/* NVIDIA's containers and the files around them, through to text. */
#include "scan/scan.h"

enum { MAX_TEXT = 1 << 24 }; /* larger claims only test the allocator, and slowly */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct scan scan;
    struct diag diag = {0};
    if (scan_input((struct span){data, size}, "input", &scan, &diag) == (diag.errors != 0))
        abort();
    struct span start = {data, size < SCAN_START_BYTES ? size : SCAN_START_BYTES};
    struct scan found;
    if (scan_file((struct span){data, size}, "input", &found, &diag) && found.modules.count &&
        !scan_may_hold_code(start))
        abort(); /* A search would pass it over. */
    scan_free(&found);
    vec_each (module, &scan.modules) {
        uint8_t key[16];
        stored_key(&module->ptx, key);
        struct buffer text = {0};
        bool slow =
            module->ptx.plain_size > MAX_TEXT && module->ptx.plain_size <= SCAN_MAX_PTX_BYTES;
        if (!slow && scan_text(&module->ptx, "input", &text, &diag) && text.data[text.size])
            abort();
        buffer_free(&text);
    }
    scan_free(&scan);
    buffer_free(&diag.text);
    return 0;
}
