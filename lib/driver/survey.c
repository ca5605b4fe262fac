#include "driver/survey.h"

#include "driver/closed.h"
#include "format/elf_file.h"
#include "os/folder.h"
#include "store/upkeep.h"

#include <fnmatch.h>
#include <string.h>

static bool links_blas(struct span bytes)
{
    struct elf_file file;
    if (!elf_open(&file, bytes))
        return false;
    for (size_t i = 0; i < file.section_count; i++) {
        struct elf_section section = elf_section(&file, i);
        if (section.bytes.data && !strcmp(section.name, ".dynstr"))
            return memmem(section.bytes.data, section.bytes.size, "libcublas", strlen("libcublas"));
    }
    return false;
}

/* A file that must hold PTX is judged as a named input. */
static void add_file(struct survey *survey, const char *path, bool must_hold_ptx)
{
    struct diag diag = {0};
    struct input_file file;
    struct scan scan = {0};
    if (input_open(&file, path, &diag)) {
        const char *name = input_name(path);
        bool uses_blas = links_blas(file.bytes);
        survey->uses_blas |= uses_blas;
        must_hold_ptx &= !uses_blas;
        if (!(must_hold_ptx ? scan_input : scan_file)(file.bytes, name, &scan, &diag))
            scan.modules.count = scan.machine_only = 0;
        if (scan.machine_only && scan.kind != SCAN_CUBIN)
            buffer_printf(&survey->without_ptx, "  %s: %zu of %zu modules\n", name,
                          scan.machine_only, scan.machine_only + scan.modules.count);
        else if (scan.kind == SCAN_CUBIN && !diag.errors)
            buffer_printf(&survey->without_ptx, "  %s\n", name);
        inputs_add(&survey->inputs, &file, &scan, name, survey->inputs.modules.count);
    }
    diag_append(&survey->diag, &diag);
    buffer_free(&diag.text);
}

static bool skip_closed(struct survey *survey, const char *path)
{
    bool closed = is_closed_library(path);
    /* The application may open it at run time. */
    survey->uses_blas |= !fnmatch("libcublas.so*", os_file_name(path), 0);
    if (closed)
        buffer_printf(&survey->closed, " %s", os_file_name(path));
    return closed;
}

static void visit(void *context, const char *path, const struct os_status *status)
{
    struct survey *survey = context;
    if (status && (status->kind != OS_FILE || !status->size))
        return;
    uint8_t start[SCAN_START_BYTES];
    size_t size = sizeof start;
    bool named_ptx = !fnmatch("*.ptx", path, 0);
    if (!status || !os_read_start(path, start, &size))
        buffer_printf(&survey->unreadable, "  %s: %s\n", path, os_error());
    else if ((named_ptx || scan_may_hold_code((struct span){start, size})) &&
             !skip_closed(survey, path))
        add_file(survey, path, named_ptx);
}

void survey_path(struct survey *survey, const char *path)
{
    struct os_status status;
    if (os_status(path, &status) && status.kind == OS_FOLDER && os_can_read(path))
        os_walk(path, true, visit, survey);
    else if (!os_can_read(path) || !skip_closed(survey, path))
        add_file(survey, path, true);
}

static void add_used(void *context, const struct store_entry *entry)
{
    struct survey *survey = context;
    if (entry->facts.kind != ENTRY_SOURCE)
        return;
    struct inputs *inputs = &survey->inputs;
    struct input_file file;
    if (!input_open(&file, entry->path, &survey->diag))
        return;
    vec_push(&inputs->files, file);
    struct module_source source = {0};
    const char *name = arena_string(&inputs->names, entry->path, strlen(entry->path));
    if (entry_unseal(&entry->name, &file.bytes) && source_unpack(file.bytes, name, &source)) {
        inputs_add_source(inputs, source);
        return;
    }
    diag_error(&survey->diag, name, "damaged; `ptx2gcn store prune` removes it");
    free(source.parts.items);
}

void survey_used(struct survey *survey, const char *store)
{
    store_each(store, add_used, survey, &survey->diag);
}

void survey_free(struct survey *survey)
{
    inputs_free(&survey->inputs);
    buffer_free(&survey->without_ptx);
    buffer_free(&survey->unreadable);
    buffer_free(&survey->closed);
    buffer_free(&survey->diag.text);
}
