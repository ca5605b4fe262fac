/* ptx2gcn targets */
#include "commands.h"

#include "driver/native.h"

#include <stdio.h>
#include <stdlib.h>

static const char HELP[] =
    "Lists the processors and generic targets that -t takes, with their cards.\n"
    "\n"
    "usage: ptx2gcn targets [TARGETS]...\n"
    "\n"
    "With TARGETS, as in \"RX 580\", native or all, lists only what they stand for.\n";

static void print_members(const struct target *generic)
{
    const char *separator = "runs on ";
    for (size_t i = 0; i < TARGET_COUNT; i++)
        if (target_fit(generic, &target_table[i]) == FIT_GENERIC) {
            printf("%s%s", separator, target_table[i].name);
            separator = ", ";
        }
}

static void print_target(const struct target *target)
{
    printf("%-16s %-5u %-16s ", target->name, target_wave_size(target),
           target_in_all(target) ? target->name : target->generic);
    if (target->features & TARGET_GENERIC)
        print_members(target);
    puts(target_cards(target));
}

int command_targets(int argc, char **argv)
{
    next_option(argc, argv, ":h", (struct option[]){OPTIONS_END}, HELP);
    struct target_list list = {0};
    for (size_t i = 0; optind == argc && i < TARGET_COUNT; i++)
        target_list_add(&list, &target_table[i]);

    struct buffer names = {0};
    struct diag diag = {0};
    for (int i = optind; i < argc; i++)
        add_targets(&names, argv[i]);
    if (!names.size || target_list_parse(&list, (char *)names.data, native_targets, &diag)) {
        printf("%-16s %-5s %-16s %s\n", "TARGET", "WAVE", "IN `all` AS", "CARDS");
        for (size_t i = 0; i < list.count; i++)
            print_target(list.items[i]);
    }
    buffer_free(&names);
    return print_diag(&diag);
}
