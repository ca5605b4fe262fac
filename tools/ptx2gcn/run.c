/* ptx2gcn run */
#include "commands.h"
#include "redirect.h"

#include "os/folder.h"
#include "os/process.h"
#include "store/entry.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

static const char HELP[] =
    "Runs an unmodified CUDA program, and its child processes, on an AMD GPU.\n"
    "\n"
    "usage: ptx2gcn run [--no-compile] -- COMMAND...\n"
    "\n"
    "A kernel that is not in the kernel store is compiled when it is first launched.\n"
    "\n"
    "      --no-compile  make that an error; see `ptx2gcn precompile`\n"
    "\n"
    "PTX2GCN_STORE names the store, and CUDA_VISIBLE_DEVICES chooses GPUs.\n"
    "The exit status is COMMAND's; 126 or 127 if it cannot be started.\n";

/* The loader splits its variables at colons. */
static bool redirect_libraries(struct diag *diag)
{
    char *folder = installed_path(CUDA_LIBRARY_FOLDER);
    char *auditor = installed_path("lib/ptx2gcn/libptx2gcn-redirect.so");
    struct buffer list = {0};
    char **names = os_list_folder(folder);
    for (char **name = names; name && *name; name++)
        buffer_printf(&list, "%s/%s:", folder, *name);
    os_free_list(names);

    const char *others = getenv("LD_AUDIT");
    if (!list.size || !os_can_read(auditor)) {
        diag_error(diag, list.size ? auditor : folder, "missing; this installation is incomplete");
    } else if (strchr(folder, ':') || list.size > REDIRECT_MAX_BYTES) {
        diag_error(diag, folder, "the loader cannot use a path that has a ':' or is this long");
    } else {
        os_set_variable(REDIRECT_VARIABLE, (char *)list.data);
        char *auditors = xformat("%s%s%s", auditor, others ? ":" : "", others ? others : "");
        if (!others || !strstr(others, auditor))
            os_set_variable("LD_AUDIT", auditors);
        free(auditors);
    }
    buffer_free(&list);
    free(auditor);
    free(folder);
    return !diag->errors;
}

/* The application may change its folder, or its HOME. */
static void pin_store(void)
{
    char *store = store_folder(), *absolute = os_absolute_path(store);
    os_set_variable(STORE_VARIABLE, absolute);
    free(absolute);
    free(store);
}

/* With some f16 and f32 models, a fused kernel of llama.cpp's writes over its own input. That goes
 * unnoticed only on a GPU large enough to start all of the kernel's blocks at once. */
static void avoid_known_races(void)
{
    os_set_variable("GGML_CUDA_DISABLE_FUSION", "1");
}

int command_run(int argc, char **argv)
{
    static const struct option names[] = {{"no-compile", no_argument, NULL, 'n'}, OPTIONS_END};
    while (next_option(argc, argv, "+:h", names, HELP) != -1)
        os_set_variable(NO_COMPILE_VARIABLE, "1");
    if (optind == argc)
        usage_error("run needs a command, as in `ptx2gcn run -- python app.py`");

    struct diag diag = {0};
    if (!redirect_libraries(&diag))
        return print_diag(&diag);
    pin_store();
    avoid_known_races();
    int status = os_become(argv + optind);
    fprintf(stderr, "ptx2gcn: error: cannot run %s: %s\n", argv[optind], os_error());
    return status;
}
