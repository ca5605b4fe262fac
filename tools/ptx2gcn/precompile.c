/* ptx2gcn precompile, and the same for one kernel that a running program lacks. */
#include "commands.h"
#include "progress.h"

#include "driver/miss.h"
#include "driver/native.h"
#include "driver/precompile.h"
#include "driver/survey.h"
#include "os/clock.h"
#include "os/process.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char HELP[] =
    "Compiles an application's kernels into the kernel store, so that `ptx2gcn run`\n"
    "has nothing to compile. It resumes where an earlier call stopped.\n"
    "\n"
    "usage: ptx2gcn precompile [-t TARGETS] [-j N] [--shard K/N] PATH...\n"
    "       ptx2gcn precompile [-t TARGETS] [-j N] [--shard K/N] --used [PATH...]\n"
    "\n"
    "A PATH is a file, or a folder that is searched.\n"
    "\n"
    "  -t, --targets TARGETS  as for compiling; default: native, this machine's GPUs\n"
    "  -j, --jobs N           kernels to compile at once; default: one per processor\n"
    "      --shard K/N        compile only the Kth of N equal shares, counting from 1\n"
    "      --used             compile only the kernels that earlier runs used\n"
    "  -q, --quiet            show neither progress nor a summary, only failures\n"
    "\n"
    "PTX2GCN_STORE names the store.\n";

struct request {
    struct precompile_options options;
    struct buffer targets;
    bool quiet;
};

static void parse_shard(struct precompile_options *options, const char *text)
{
    const char *slash = strchr(text, '/');
    if (!slash)
        usage_error("--shard takes K/N, as in 1/4, not '%s'", text);
    char *first = xformat("%.*s", (int)(slash - text), text);
    options->shard_count = parse_number("N in --shard K/N", slash + 1, 1, INT_MAX);
    options->shard = parse_number("K in --shard K/N", first, 1, options->shard_count) - 1;
    free(first);
}

static struct request parse_request(int argc, char **argv)
{
    static const struct option names[] = {
        {"targets", required_argument, NULL, 't'}, {"jobs", required_argument, NULL, 'j'},
        {"shard", required_argument, NULL, 's'},   {"used", no_argument, NULL, 'u'},
        {"quiet", no_argument, NULL, 'q'},         OPTIONS_END,
    };
    struct request request = {.options.shard_count = 1};
    struct precompile_options *options = &request.options;
    for (int option; (option = next_option(argc, argv, ":ht:j:q", names, HELP)) != -1;) {
        switch (option) {
        case 't': add_targets(&request.targets, optarg); break;
        case 'j': options->pipeline.jobs = parse_number("-j", optarg, 1, PIPELINE_MAX_JOBS); break;
        case 's': parse_shard(options, optarg); break;
        case 'u': options->used = true; break;
        case 'q': request.quiet = true; break;
        }
    }
    if (optind == argc && !options->used)
        usage_error("precompile needs a file or a folder");
    if (!request.targets.size)
        add_targets(&request.targets, "native");
    return request;
}

static void print_list(const char *heading, const struct buffer *list)
{
    if (list->size)
        printf("%s%s%s", heading, list->data, list->data[list->size - 1] == '\n' ? "" : "\n");
}

static void print_summary(const struct precompile_options *options, const struct survey *survey,
                          const struct precompile_tally *tally, double seconds)
{
    print_list("Skipped, as NVIDIA's own libraries:", &survey->closed);
    print_list("Skipped, as unreadable:\n", &survey->unreadable);
    print_list("No PTX, only NVIDIA machine code, which cannot be translated; rebuild with PTX, as "
               "in\n`nvcc -gencode arch=compute_80,code=compute_80`:\n",
               &survey->without_ptx);
    if (!survey->inputs.modules.count) {
        puts(options->used ? "Found no PTX that a program has used with this store."
                           : "Found no PTX.");
        return;
    }
    printf("%zu kernel%s compiled, %zu already in the store", tally->compiled,
           plural(tally->compiled), tally->present);
    if (tally->failed)
        printf(", %zu failed", tally->failed);
    if (tally->failed_modules)
        printf(", %zu whole module%s failed", tally->failed_modules, plural(tally->failed_modules));
    const struct target_list *targets = &options->pipeline.targets;
    for (size_t i = 0; i < targets->count; i++)
        printf("%s%s", i ? ", " : " (", targets->items[i]->name);
    printf("; %s; %s)\n", format_duration(seconds).text, options->store);
}

static int fill_store(struct request *request, char **paths)
{
    struct precompile_options *options = &request->options;
    struct progress progress = progress_start();
    options->pipeline.progress = request->quiet ? NULL : progress_show;
    options->pipeline.progress_context = &progress;

    struct survey survey = {0};
    if (!*paths)
        survey_used(&survey, options->store);
    for (; *paths; paths++)
        survey_path(&survey, *paths);
    if (survey.uses_blas) {
        char *blas = installed_path("lib/ptx2gcn/blas.ptx");
        survey_path(&survey, blas);
        free(blas);
    }
    struct precompile_tally tally = {0};
    struct diag diag = {0};
    bool complete = precompile(&survey.inputs, options, &tally, &diag);

    progress_clear(&progress);
    int status = print_diag(&survey.diag) |
                 print_diag(&(struct diag){tally.failures, tally.failures.size != 0}) |
                 print_diag(&diag);
    if (complete && !request->quiet)
        print_summary(options, &survey, &tally, os_seconds() - progress.start);
    survey_free(&survey);
    return status;
}

int command_precompile(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    struct diag diag = {0};
    char *store = store_folder();
    request.options.store = store;
    int status = target_list_parse(&request.options.pipeline.targets, (char *)request.targets.data,
                                   native_targets, &diag)
                     ? fill_store(&request, argv + optind)
                     : print_diag(&diag);
    buffer_free(&request.targets);
    free(store);
    return status;
}

int command_store_miss(int argc, char **argv)
{
    const struct target *target = argc == 5 ? target_find(argv[3]) : NULL;
    if (argc != 3 && !target)
        usage_error("%s is for the CUDA libraries of the same release", argv[0]);
    size_t kernel = target ? parse_number("the kernel", argv[4], 0, UINT_MAX) : 0;
    os_die_with_parent();
    struct buffer entry = {0};
    struct diag diag = {0};
    bool answered = miss_answer(argv[2], argv[1], target, kernel, &entry, &diag);
    if (answered)
        fwrite(entry.data, 1, entry.size, stdout);
    buffer_free(&entry);
    return print_diag(&diag) || !answered;
}
