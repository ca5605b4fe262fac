#include "driver/parsed.h"

#include "link/link.h"
#include "os/file.h"

bool parsed_open(struct parsed *parsed, const struct module *module, struct diag *diag)
{
    *parsed =
        (struct parsed){.sources = xcalloc(module->source.parts.count, sizeof(struct source))};
    vec_each (part, &module->source.parts) {
        struct buffer text = {0};
        if (!scan_text(&part->ptx, part->name, &text, diag))
            return false;
        parsed->sources[parsed->count++] =
            (struct source){part->name, (char *)text.data, text.size};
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
        free((char *)parsed->sources[i].text);
    free(parsed->sources);
}

bool parsed_index(const struct parsed *parsed, struct buffer *out, struct diag *diag)
{
    /* A code object needs a target, but nothing that an index says depends on it. */
    struct link_job job = {parsed->sources[0].name, &target_table[0], ptx_info(parsed->ptx),
                           .with_data = true};
    return link_code_object(&job, out, diag);
}
