/* ptx2gcn INPUT... */
#include "commands.h"
#include "progress.h"

#include "driver/pipeline.h"
#include "os/folder.h"

#include <stdio.h>
#include <string.h>

static const char HELP[] =
    "Compiles NVIDIA PTX ahead of time for AMD GPUs.\n"
    "\n"
    "usage: ptx2gcn [-t TARGETS] [-o OUT] [-j N] [--emit=FORM] INPUT...\n"
    "       ptx2gcn COMMAND [--help] ...\n"
    "\n"
    "An INPUT is PTX, an NVIDIA fat binary, or a program, library, object or archive\n"
    "that holds one; - is standard input.\n"
    "\n"
    "  -t, --targets TARGETS  processors (gfx1100), generic targets (gfx11-generic),\n"
    "                         cards (\"RX 580\"), native or all, with commas; default: all\n"
    "  -o, --output OUT       - is standard output; default: the first input's name\n"
    "                         with .hipfb, .hsaco, .s or .ll, in the current folder\n"
    "  -j, --jobs N           kernels to compile at once; default: one per processor\n"
    "      --emit=FORM        fatbin (the default), hsaco, asm or llvm\n"
    "  -q, --quiet            show no progress\n"
    "  -h, --help             show this text\n"
    "      --version          show the version\n"
    "\n"
    "commands:\n"
    "  precompile  compile an application's kernels into the kernel store\n"
    "  run         run an unmodified CUDA program on an AMD GPU\n"
    "  inspect     list the kernels in a file, with their registers and memory\n"
    "  extract     write out the PTX or the code objects that a file holds\n"
    "  embed       turn a fat binary into C source with typed launch functions\n"
    "  targets     list the processors and their cards\n"
    "  doctor      check HIP, the GPUs and the kernel store\n"
    "  store       show, verify, prune, export, import or merge the kernel store\n"
    "\n"
    "Exit status: 0 success, 1 bad input or a failed kernel, 2 wrong usage.\n";

static const struct form {
    const char *name, *suffix;
    bool binary;
} FORMS[] = {
    [PTX2GCN_EMIT_FATBIN] = {"fatbin", "hipfb", true},
    [PTX2GCN_EMIT_HSACO] = {"hsaco", "hsaco", true},
    [PTX2GCN_EMIT_ASM] = {"asm", "s", false},
    [PTX2GCN_EMIT_LLVM] = {"llvm", "ll", false},
};

struct request {
    struct buffer targets;
    const char *output;
    unsigned jobs;
    enum ptx2gcn_emit emit;
    bool quiet;
    char **inputs; /* ends with NULL */
};

static enum ptx2gcn_emit parse_form(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(FORMS); i++)
        if (!strcmp(name, FORMS[i].name))
            return (enum ptx2gcn_emit)i;
    usage_error("--emit takes fatbin, hsaco, asm or llvm, not '%s'", name);
}

static struct request parse_request(int argc, char **argv)
{
    static const struct option names[] = {
        {"targets", required_argument, NULL, 't'},
        {"output", required_argument, NULL, 'o'},
        {"jobs", required_argument, NULL, 'j'},
        {"emit", required_argument, NULL, 'e'},
        {"quiet", no_argument, NULL, 'q'},
        {"version", no_argument, NULL, 'V'},
        OPTIONS_END,
    };
    struct request request = {0};
    for (int option; (option = next_option(argc, argv, ":ht:o:j:q", names, HELP)) != -1;) {
        switch (option) {
        case 't': add_targets(&request.targets, optarg); break;
        case 'o': request.output = optarg; break;
        case 'j': request.jobs = parse_number("-j", optarg, 1, PIPELINE_MAX_JOBS); break;
        case 'e': request.emit = parse_form(optarg); break;
        case 'q': request.quiet = true; break;
        case 'V': printf("ptx2gcn %s\n", ptx2gcn_version()); exit(EXIT_SUCCESS);
        }
    }
    if (optind == argc)
        usage_error("no input file");
    if (request.output && !*request.output)
        usage_error("-o needs a file name");
    request.inputs = argv + optind;
    return request;
}

static char *output_path(const struct request *request)
{
    if (request->output)
        return xformat("%s", request->output);
    const char *name = strcmp(request->inputs[0], "-") ? os_file_name(request->inputs[0]) : "a";
    const char *dot = strrchr(name, '.');
    size_t length = dot && dot > name ? (size_t)(dot - name) : strlen(name);
    return xformat("%.*s.%s", (int)length, name, FORMS[request->emit].suffix);
}

static void check_output(const struct request *request, const char *path)
{
    if (!strcmp(path, "-") && FORMS[request->emit].binary && os_is_terminal(OS_STDOUT))
        usage_error("binary output is not written to a terminal; redirect it, or name a file");
    for (char **input = request->inputs; *input; input++)
        protect_input(*input, path);
}

struct watch {
    const ptx2gcn_compiler *compiler;
    struct progress progress;
    size_t printed; /* of the errors' text */
    bool quiet;
};

static void print_new_errors(struct watch *watch)
{
    const char *errors = ptx2gcn_compiler_errors(watch->compiler) + watch->printed;
    if (*errors)
        progress_clear(&watch->progress);
    fputs(errors, stderr);
    watch->printed += strlen(errors);
}

static void show_progress(void *context, double done, size_t kernels)
{
    struct watch *watch = context;
    print_new_errors(watch);
    if (!watch->quiet)
        progress_show(&watch->progress, done, kernels);
}

int command_compile(int argc, char **argv)
{
    struct request request = parse_request(argc, argv);
    char *output = output_path(&request);
    check_output(&request, output);

    ptx2gcn_compiler *compiler = ptx2gcn_compiler_create();
    struct watch watch = {compiler, progress_start(), .quiet = request.quiet};
    ptx2gcn_compiler_set_jobs(compiler, request.jobs);
    ptx2gcn_compiler_set_emit(compiler, request.emit);
    ptx2gcn_compiler_set_progress(compiler, show_progress, &watch);
    bool sound = !request.targets.size ||
                 ptx2gcn_compiler_set_targets(compiler, (char *)request.targets.data);
    for (char **input = request.inputs; *input; input++)
        sound &= ptx2gcn_compiler_add_file(compiler, *input);
    sound = sound && ptx2gcn_compile_to_file(compiler, output);

    progress_clear(&watch.progress);
    print_new_errors(&watch);
    ptx2gcn_compiler_destroy(compiler);
    buffer_free(&request.targets);
    free(output);
    return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
