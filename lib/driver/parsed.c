#include "driver/parsed.h"

#include "link/link.h"
#include "os/file.h"

bool parsed_open(struct parsed *parsed, const struct module *module, struct diag *diag)
{
    size_t count = module->source.parts.count;
    *parsed = (struct parsed){NULL, xcalloc(count, sizeof *parsed->sources),
                              xcalloc(count, sizeof *parsed->texts), count};
    for (size_t i = 0; i < count; i++) {
        const struct source_part *part = &module->source.parts.items[i];
        bool in_place = part->terminated && part->ptx.form == STORED_TEXT &&
                        part->ptx.bytes.size <= SCAN_MAX_PTX_BYTES;
        if (!in_place && !scan_text(&part->ptx, part->name, &parsed->texts[i], diag))
            return false;
        struct span text = in_place ? part->ptx.bytes : buffer_span(&parsed->texts[i]);
        parsed->sources[i] =
            (struct source){.name = part->name, .text = (const char *)text.data, .size = text.size};
    }
    os_map_evict(module->mapping);
    parsed->ptx = ptx_parse(parsed->sources, parsed->count, diag);
    return parsed->ptx;
}

void parsed_close(struct parsed *parsed)
{
    if (parsed->ptx)
        ptx_free(parsed->ptx);
    for (size_t i = 0; i < parsed->count; i++)
        buffer_free(&parsed->texts[i]);
    free(parsed->texts);
    free(parsed->sources);
}

bool parsed_index(const struct parsed *parsed, struct buffer *out, struct diag *diag)
{
    /* A code object needs a target, but nothing that an index says depends on it. */
    struct link_job job = {parsed->sources[0].name, &target_table[0], ptx_info(parsed->ptx),
                           .with_data = true};
    return link_code_object(&job, out, diag);
}
