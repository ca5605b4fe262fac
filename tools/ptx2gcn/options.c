/* Reading arguments and printing, for all commands. */
#include "commands.h"

#include "os/folder.h"
#include "support/memory.h"
#include "target/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

void usage_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("ptx2gcn: error: ", stderr);
    vfprintf(stderr, format, args);
    fputs("\nSee `ptx2gcn --help`.\n", stderr);
    va_end(args);
    exit(EXIT_USAGE);
}

int next_option(int argc, char **argv, const char *letters, const struct option *names,
                const char *help)
{
    int before = optind, option = getopt_long(argc, argv, letters, names, NULL);
    if (option == 'h') {
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    }
    if (option == ':')
        usage_error("%s needs a value", argv[optind - 1]);
    if (option == '?' && optind > before && !strncmp(argv[optind - 1], "--", 2))
        usage_error("unknown option '%s'", argv[optind - 1]);
    if (option == '?')
        usage_error("unknown option '-%c'", optopt);
    return option;
}

unsigned parse_number(const char *option, const char *text, unsigned lowest, unsigned highest)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || number < lowest || number > highest)
        usage_error("%s must be a number from %u to %u, not '%s'", option, lowest, highest, text);
    return number;
}

static bool assume_gpu(struct target_list *list, struct diag *diag)
{
    (void)diag;
    target_list_add(list, &target_table[0]);
    return true;
}

void add_targets(struct buffer *targets, const char *text)
{
    struct diag diag = {0};
    if (!target_list_parse(&(struct target_list){0}, text, assume_gpu, &diag)) {
        print_diag(&diag);
        exit(EXIT_USAGE);
    }
    buffer_printf(targets, "%s%s", targets->size ? "," : "", text);
}

int print_diag(struct diag *diag)
{
    if (diag->text.size)
        fwrite(diag->text.data, 1, diag->text.size, stderr);
    buffer_free(&diag->text);
    return diag->errors ? EXIT_FAILURE : EXIT_SUCCESS;
}

struct size_text format_size(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        amount /= 1024;
    struct size_text size;
    snprintf(size.text, sizeof size.text, "%.*f %s", unit != 0, amount, units[unit]);
    return size;
}

char *installed_path(const char *relative)
{
    char *program = os_executable_path(),
         *bin = os_parent_folder(program ? program : "bin/ptx2gcn");
    char *prefix = os_parent_folder(bin), *path = xformat("%s/%s", prefix, relative);
    free(prefix);
    free(bin);
    free(program);
    return path;
}
