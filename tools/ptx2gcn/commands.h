/* The commands of ptx2gcn, and what they share. */
#pragma once

#include "support/diag.h"

#include <getopt.h>

enum { EXIT_USAGE = 2 }; /* beside EXIT_SUCCESS, and EXIT_FAILURE for bad input */

/* argv[0] is the command's name. Each returns the exit status. */
int command_compile(int argc, char **argv);
int command_precompile(int argc, char **argv);
int command_store_miss(int argc, char **argv);
int command_run(int argc, char **argv);
int command_store(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_extract(int argc, char **argv);
int command_embed(int argc, char **argv);
int command_targets(int argc, char **argv);

/* Prints the message and where to find help, and exits with EXIT_USAGE. */
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* getopt_long, but --help prints `help` and exits, and a wrong option is a usage error. `letters`
 * starts with ':' (after a '+', if any) and has 'h'; `names` ends with OPTIONS_END. */
int next_option(int argc, char **argv, const char *letters, const struct option *names,
                const char *help);
#define OPTIONS_END {"help", no_argument, NULL, 'h'}, {0}

/* A decimal number within bounds, else a usage error. */
unsigned parse_number(const char *option, const char *text, unsigned lowest, unsigned highest);

/* Appends the value of a -t option to the earlier ones. A misspelt target is a usage error. */
void add_targets(struct buffer *targets, const char *text);

/* Prints and frees a diag. Returns the exit status that it calls for. */
int print_diag(struct diag *diag);

/* A usage error if writing the output would replace the input. */
void protect_input(const char *input, const char *output);

/* Writes a whole file or none, and records why not. */
void write_file(const char *path, struct span bytes, struct diag *diag);

/* The ending of a noun after this number. */
static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* As in "1.5 MiB". */
struct size_text {
    char text[24];
};
struct size_text format_size(uint64_t bytes);

/* A path in the installation that this program belongs to. The caller frees it. */
char *installed_path(const char *relative);
#define CUDA_LIBRARY_FOLDER "lib/ptx2gcn/cuda"
