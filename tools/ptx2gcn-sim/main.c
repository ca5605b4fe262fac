/* Becomes the command, so its exit status and signals are the caller's to see. */
#include "environment.h"
#include "os/folder.h"
#include "os/output.h"
#include "os/process.h"
#include "sim/settings.h"
#include "support/memory.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

static const char usage[] = "usage: ptx2gcn-sim --gpu GFX [--stats FILE] -- COMMAND...\n";

static int help(void)
{
    printf(
        "%s\n"
        "Runs COMMAND, and the programs that it starts, on simulated AMD GPUs.\n\n"
        "  --gpu GFX     a GPU to present; repeat it, or give a comma-separated list, for more.\n"
        "                Add :integrated or :no-pcie-atomics to a name for such a card.\n"
        "  --stats FILE  write the executed instructions by kernel and class, as JSON\n"
        "  --help, --version\n\n"
        "GPUs:",
        usage);
    for (size_t i = 0; i < gpu_model_count; i++)
        printf("%s%s", i % 10 ? " " : "\n  ", gpu_models[i].name);
    putchar('\n');
    return EXIT_SUCCESS;
}

static int fail(int status, char *message)
{
    fprintf(stderr, "ptx2gcn-sim: error: %s\n%s", message, status == EXIT_USAGE ? usage : "");
    free(message);
    return status;
}

/* The processes that run kernels add to this file as they end. */
static char *start_stats(const char *path)
{
    struct os_status status;
    if (!strcmp(path, "-") || (os_status(path, &status) && status.kind != OS_FILE))
        return xformat("%s: --stats needs a regular file", path);
    struct os_output output;
    char *absolute = NULL;
    if (os_output_open(&output, path) &&
        os_output_close(&output, os_write(output.handle, SIM_EMPTY_STATS, strlen(SIM_EMPTY_STATS))))
        absolute = os_real_path(path);
    if (!absolute)
        return xformat("%s: %s", path, os_error());
    os_set_variable(SIM_STATS_VARIABLE, absolute);
    free(absolute);
    return NULL;
}

static int run(const char *gpus, const char *stats, char **command)
{
    struct sim_cards cards;
    char *error = gpus ? sim_parse_cards(gpus, &cards) : xformat("--gpu is missing");
    if (!error && !*command)
        error = xformat("the command is missing");
    if (error)
        return fail(EXIT_USAGE, error);
    os_set_variable(SIM_GPUS_VARIABLE, gpus);
    if ((error = environment_prepare()) || (stats && (error = start_stats(stats))))
        return fail(EXIT_FAILURE, error);
    int status = os_become(command);
    return fail(status, xformat("%s: %s", *command, os_error()));
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"gpu", required_argument, NULL, 'g'},
                                            {"stats", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {"version", no_argument, NULL, 'v'},
                                            {0}};
    static struct buffer gpus;
    const char *stats = NULL;
    for (int option; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1;) {
        switch (option) {
        case 'g': buffer_printf(&gpus, "%s%s", gpus.size ? "," : "", optarg); break;
        case 's': stats = optarg; break;
        case 'h': return help();
        case 'v': return puts("ptx2gcn-sim " VERSION) < 0;
        case ':': return fail(EXIT_USAGE, xformat("%s needs a value", argv[optind - 1]));
        default: return fail(EXIT_USAGE, xformat("unknown option '%s'", argv[optind - 1]));
        }
    }
    return run((const char *)gpus.data, stats, argv + optind);
}
