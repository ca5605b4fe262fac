#include "commands.h"

#include "os/file.h"
#include "os/process.h"
#include "store/source.h"

#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} COMMANDS[] = {
    {"precompile", command_precompile},
    {"run", command_run},
    {"store", command_store},
    {"doctor", command_doctor},
    {"inspect", command_inspect},
    {"extract", command_extract},
    {"embed", command_embed},
    {"targets", command_targets},
    {STORE_MISS_COMMAND, command_store_miss},
};

int main(int argc, char **argv)
{
    const struct command *command = NULL;
    for (size_t i = 0; argc > 1 && i < COUNT_OF(COMMANDS); i++)
        if (!strcmp(argv[1], COMMANDS[i].name))
            command = &COMMANDS[i];
    if (!command || command->run != command_run) { /* The application would inherit these. */
        os_guard_standard_handles();
        os_survive_size_limit();
    }

    int status = command ? command->run(argc - 1, argv + 1) : command_compile(argc, argv);
    if (!fflush(stdout) && !ferror(stdout))
        return status;
    fprintf(stderr, "ptx2gcn: error: cannot write to standard output: %s\n", os_error());
    return EXIT_FAILURE;
}
