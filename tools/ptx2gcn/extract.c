/* ptx2gcn extract */
#include "commands.h"

#include "driver/inputs.h"
#include "format/code_object.h"
#include "format/fatbin.h"
#include "os/folder.h"

#include <string.h>

static const char HELP[] =
    "Writes out the PTX or the AMD code objects that a file holds.\n"
    "\n"
    "usage: ptx2gcn extract -o DIR FILE\n"
    "\n"
    "Module N becomes DIR/FILE.N.ptx, or DIR/FILE.N.TARGET.hsaco for each target.\n"
    "\n"
    "  -o, --output DIR  created if it is missing\n";

struct extraction {
    const char *name, *folder;
    char *stem; /* DIR/FILE */
    size_t compiled_count;
    struct buffer text; /* of the latest module */
    struct diag diag;
};

static void save(struct extraction *job, char *path, struct span bytes)
{
    if (os_make_folders(job->folder, false))
        write_file(path, bytes, &job->diag);
    else
        diag_error(&job->diag, job->folder, "%s", os_error());
    free(path);
}

static void extract_entry(struct extraction *job, const struct fatbin_entry *entry)
{
    struct code_object object;
    const char *error = code_object_open(&object, entry->image);
    if (error) {
        diag_error(&job->diag, job->name, "%s (%s)", error, entry->target->name);
        return;
    }
    save(job, xformat("%s.%03zu.%s.hsaco", job->stem, job->compiled_count, entry->target->name),
         entry->image);
    code_object_close(&object);
}

static void extract_compiled(struct extraction *job, struct span bytes)
{
    struct fatbin_reader reader = {.file = bytes};
    for (struct fatbin_module module; fatbin_next(&reader, &module); job->compiled_count++)
        for (size_t i = 0; i < module.entry_count; i++)
            extract_entry(job, &module.entries[i]);
    if (reader.error)
        diag_error(&job->diag, job->name, "%s", reader.error);
}

static void extract_ptx(struct extraction *job, const struct scan *scan,
                        const struct scan_module *module)
{
    char *name = scan_module_name(scan, module, job->name);
    if (scan_text(&module->ptx, name, &job->text, &job->diag))
        save(job, xformat("%s.%03zu.ptx", job->stem, module->number), buffer_span(&job->text));
    free(name);
}

static void extract(struct extraction *job, struct span bytes)
{
    struct scan scan;
    scan_contents(bytes, job->name, &scan, &job->diag);
    vec_each (compiled, &scan.translated)
        extract_compiled(job, *compiled);
    vec_each (module, &scan.modules)
        extract_ptx(job, &scan, module);
    scan_free(&scan);
}

int command_extract(int argc, char **argv)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'}, OPTIONS_END};
    struct extraction job = {0};
    while (next_option(argc, argv, ":ho:", options, HELP) != -1)
        job.folder = optarg;
    if (!job.folder || argc - optind != 1)
        usage_error("extract takes -o DIR and one file");

    const char *path = argv[optind];
    job.name = input_name(path);
    job.stem = xformat("%s/%s", job.folder, strcmp(path, "-") == 0 ? "stdin" : os_file_name(path));
    struct input_file file;
    if (input_open(&file, path, &job.diag)) {
        extract(&job, file.bytes);
        input_close(&file);
    }
    buffer_free(&job.text);
    free(job.stem);
    return print_diag(&job.diag);
}
