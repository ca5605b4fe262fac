/* ptx2gcn inspect */
#include "commands.h"
#include "describe.h"

#include "driver/inputs.h"

#include <stdio.h>

static const char HELP[] =
    "Lists the modules, variables and kernels in a file, and verifies its checksums.\n"
    "\n"
    "usage: ptx2gcn inspect [--json] FILE\n"
    "\n"
    "FILE is a fat binary or code object of ours, or anything that ptx2gcn compiles.\n"
    "Compiled kernels show their registers, spills and memory for each target.\n"
    "\n"
    "      --json  print JSON\n";

static const struct {
    const char *key, *text;
} KINDS[] = {
    [SCAN_PTX] = {"ptx", "PTX"},
    [SCAN_FATBIN] = {"nvidia-fatbin", "NVIDIA fat binary"},
    [SCAN_CUBIN] = {"cubin", "NVIDIA machine code"},
    [SCAN_ELF] = {"elf", "ELF file"},
    [SCAN_ARCHIVE] = {"archive", "archive"},
    [SCAN_PE] = {"pe", "PE or COFF file"},
    [SCAN_AMD_FATBIN] = {"fatbin", "AMD fat binary"},
    [SCAN_AMD_OBJECT] = {"code-object", "AMD code object"},
};

struct inspection {
    const char *name;
    bool json;
    size_t modules, kernels;
    struct diag diag;
};

static cJSON *item(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Of a string or a number. */
static const char *text(const cJSON *object, const char *key)
{
    return item(object, key)->valuestring;
}

static void print_usage(const cJSON *usage)
{
    printf("    %-16s %3s VGPRs, %3s SGPRs, %s AGPRs; spills: %s VGPRs, %s SGPRs; "
           "bytes: %s shared, %s%s scratch, %s code\n",
           usage->string, text(usage, "vgprs"), text(usage, "sgprs"), text(usage, "agprs"),
           text(usage, "vgpr_spills"), text(usage, "sgpr_spills"), text(usage, "shared_bytes"),
           text(usage, "scratch_bytes"), cJSON_IsTrue(item(usage, "dynamic_stack")) ? "+" : "",
           text(usage, "code_bytes"));
}

static void print_kernel(const cJSON *kernel)
{
    printf("  kernel %s(", text(kernel, "name"));
    for (const cJSON *param = item(kernel, "parameters")->child; param; param = param->next) {
        const char *type = text(param, "type");
        unsigned long size = strtoul(text(param, "size"), NULL, 10);
        unsigned long element = *type ? strtoul(type + 1, NULL, 10) / 8 : 0;
        fputs(type, stdout);
        if (element && size != element)
            printf("[%lu]", size / element);
        fputs(param->next ? ", " : "", stdout);
    }
    printf("), up to %s threads\n", text(kernel, "max_threads"));
    for (const cJSON *usage = item(kernel, "targets")->child; usage; usage = usage->next)
        print_usage(usage);
}

static void print_module(const cJSON *module)
{
    printf("module %s", text(module, "name"));
    if (!item(module, "kernels")) {
        puts(": only for GPUs that this release does not know");
        return;
    }
    printf(": PTX %s for sm_%s", text(module, "ptx_version"), text(module, "sm"));
    const cJSON *first = item(module, "targets")->child;
    for (const cJSON *target = first; target; target = target->next)
        printf(", %s%s", target == first ? "compiled for " : "", target->valuestring);
    puts(cJSON_IsTrue(item(module, "relocatable")) ? ", relocatable" : "");
    for (const cJSON *each = item(module, "variables")->child; each; each = each->next)
        printf("  variable %s: %s, %s bytes\n", text(each, "name"), text(each, "kind"),
               text(each, "size"));
    for (const cJSON *kernel = item(module, "kernels")->child; kernel; kernel = kernel->next)
        print_kernel(kernel);
}

static void print_json(const char *before, cJSON *value)
{
    char *json = cJSON_PrintUnformatted(value);
    printf("%s%s", before, json);
    cJSON_free(json);
}

/* A module at a time, so that memory does not grow with the file. */
static void show(struct inspection *job, cJSON *module)
{
    if (!module)
        return;
    if (job->json)
        print_json(job->modules ? ",\n" : "\n", module);
    else
        print_module(module);
    job->modules++;
    job->kernels += cJSON_GetArraySize(item(module, "kernels"));
    cJSON_Delete(module);
}

static void show_modules(struct inspection *job, const struct scan *scan)
{
    vec_each (compiled, &scan->translated) {
        struct fatbin_reader reader = {.file = *compiled};
        for (struct fatbin_module module; fatbin_next(&reader, &module);)
            show(job, describe_compiled(&module, job->name, &job->diag));
        if (reader.error)
            diag_error(&job->diag, job->name, "%s", reader.error);
    }
    struct buffer room = {0};
    vec_each (module, &scan->modules) {
        char *name = scan_module_name(scan, module, job->name);
        show(job, describe_ptx(module, name, &room, &job->diag));
        free(name);
    }
    buffer_free(&room);
}

static void inspect(struct inspection *job, const struct scan *scan)
{
    if (job->json) {
        cJSON *name = describe_text(job->name);
        print_json("{\"file\":", name);
        cJSON_Delete(name);
        printf(",\"kind\":\"%s\",\"modules_without_ptx\":%zu,\"modules\":[", KINDS[scan->kind].key,
               scan->machine_only);
    }
    show_modules(job, scan);
    if (job->json)
        puts("\n]}");
    else if (!job->diag.errors)
        printf("%s: %s, %zu module%s, %zu kernel%s\n", job->name, KINDS[scan->kind].text,
               job->modules, plural(job->modules), job->kernels, plural(job->kernels));
}

int command_inspect(int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'J'}, OPTIONS_END};
    struct inspection job = {0};
    while (next_option(argc, argv, ":h", options, HELP) != -1)
        job.json = true;
    if (argc - optind != 1)
        usage_error("inspect takes one file");

    job.name = input_name(argv[optind]);
    struct input_file file;
    if (input_open(&file, argv[optind], &job.diag)) {
        struct scan scan;
        if (scan_contents(file.bytes, job.name, &scan, &job.diag))
            inspect(&job, &scan);
        scan_free(&scan);
        input_close(&file);
    }
    fflush(stdout);
    return print_diag(&job.diag);
}
