/* ptx2gcn store */
#include "commands.h"

#include "driver/inputs.h"
#include "driver/native.h"
#include "os/clock.h"
#include "os/folder.h"
#include "store/archive.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char HELP[] =
    "Looks after the kernel store, which PTX2GCN_STORE names.\n"
    "\n"
    "usage: ptx2gcn store [show]\n"
    "       ptx2gcn store verify\n"
    "       ptx2gcn store prune [--unused] [--older-than DAYS] [--all]\n"
    "       ptx2gcn store export [-t TARGETS] [--used] FILE\n"
    "       ptx2gcn store import FILE...\n"
    "       ptx2gcn store merge STORE...\n"
    "\n"
    "  show    count the kernels, by target\n"
    "  verify  check every entry's checksum\n"
    "  prune   remove what is damaged or from another version of the compiler; and\n"
    "            --unused           kernels that no program has used\n"
    "            --older-than DAYS  what was neither made nor used in that time\n"
    "            --all              everything\n"
    "  export  write the kernels to one file, to ship with an application\n"
    "            -t TARGETS         only those that run on these\n"
    "            --used             only those that a program has used\n"
    "  import  add the kernels in such files\n"
    "  merge   add all that other stores hold\n";

enum { SECONDS_PER_DAY = 24 * 60 * 60, MAX_DAYS = 100000 };

struct request {
    const char *store;
    struct store_pruning pruning;
    struct buffer targets;
    bool used;
    char **operands; /* ends with NULL */
    struct diag diag;
};

static void print_row(const char *label, struct store_amount amount, const char *noun)
{
    if (amount.count)
        printf("  %-16s %8zu %-8s %10s\n", label, amount.count, noun,
               format_size(amount.bytes).text);
}

static void show(struct request *request)
{
    struct store_census census = {0};
    store_count(request->store, &census, &request->diag);
    size_t kernels = census.kinds[ENTRY_KERNEL].count;
    printf("%s: %zu kernel%s, %s (code generator %s)\n", request->store, kernels, plural(kernels),
           format_size(census.total.bytes).text, STORE_GENERATOR);
    for (size_t i = 0; i < TARGET_COUNT; i++)
        print_row(target_table[i].name, census.kernels[i], "kernels");
    print_row("indexes", census.kinds[ENTRY_INDEX], "modules");
    print_row("shared code", census.kinds[ENTRY_UNIT], "objects");
    print_row("used", census.kinds[ENTRY_USE], "kernels");
    print_row("used PTX", census.kinds[ENTRY_SOURCE], "modules");
    print_row("outdated", census.outdated, "entries");
}

static const char *entries(size_t count)
{
    return count == 1 ? "entry" : "entries";
}

static void verify(struct request *request)
{
    struct store_amount sound = {0};
    store_verify(request->store, &sound, &request->diag);
    printf("%zu sound %s (%s)", sound.count, entries(sound.count), format_size(sound.bytes).text);
    if (request->diag.errors)
        printf(", %u damaged or unreadable", request->diag.errors);
    puts("");
}

static void prune(struct request *request)
{
    struct store_amount removed = {0};
    store_prune(request->store, &request->pruning, &removed, &request->diag);
    printf("Removed %zu %s (%s)\n", removed.count, entries(removed.count),
           format_size(removed.bytes).text);
}

static void print_moved(FILE *out, const char *verb, const struct store_census *census)
{
    size_t kernels = census->kinds[ENTRY_KERNEL].count, modules = census->kinds[ENTRY_INDEX].count;
    fprintf(out, "%s %zu kernel%s of %zu module%s\n", verb, kernels, plural(kernels), modules,
            plural(modules));
    if (census->outdated.count)
        fprintf(stderr,
                "ptx2gcn: warning: %zu more %s came from another version of the compiler, and only "
                "that version will use them\n",
                census->outdated.count, entries(census->outdated.count));
}

static void export(struct request *request)
{
    struct target_list targets = {0};
    const char *names = (char *)request->targets.data, *path = request->operands[0];
    bool standard = !strcmp(path, "-");
    if (standard && os_is_terminal(OS_STDOUT))
        usage_error("an archive is not written to a terminal; redirect it, or name a file");
    struct store_selection selection = {names ? &targets : NULL, request->used};
    struct store_census census = {0};
    if ((!names || target_list_parse(&targets, names, native_targets, &request->diag)) &&
        store_export(request->store, &selection, path, &census, &request->diag))
        print_moved(standard ? stderr : stdout, "Exported", &census);
}

static void add_folder(struct request *request, const char *path, struct store_census *census)
{
    char *layout = xformat("%s/" STORE_LAYOUT, path), **names = os_list_folder(path);
    /* A shard that had nothing to do leaves an empty store. */
    if (os_can_read(layout) || (names && !*names))
        store_merge(request->store, path, census, &request->diag);
    else
        diag_error(&request->diag, path, "%s", names ? "not a kernel store" : os_error());
    os_free_list(names);
    free(layout);
}

static void add(struct request *request)
{
    struct store_census census = {0};
    for (char **path = request->operands; *path; path++) {
        struct os_status status;
        struct input_file file;
        if (os_status(*path, &status) && status.kind == OS_FOLDER) {
            add_folder(request, *path, &census);
        } else if (input_open(&file, *path, &request->diag)) {
            store_import(request->store, file.bytes, input_name(*path), &census, &request->diag);
            input_close(&file);
        }
    }
    if (census.total.count || !request->diag.errors)
        print_moved(stdout, "Added", &census);
}

static const struct action {
    const char *name;
    void (*run)(struct request *request);
    const char *options; /* the letters of those that it takes */
    const char *operand;
    bool several;
} ACTIONS[] = {
    {"show", show, "", NULL, false},
    {"verify", verify, "", NULL, false},
    {"prune", prune, "nda", NULL, false},
    {"export", export, "tu", "a file to write", false},
    {"import", add, "", "a file to read", true},
    {"merge", add, "", "another store's folder", true},
};

static const struct action *find_action(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++)
        if (!strcmp(name, ACTIONS[i].name))
            return &ACTIONS[i];
    usage_error("store takes show, verify, prune, export, import or merge, not '%s'", name);
}

static void take_option(struct request *request, int option)
{
    switch (option) {
    case 'n': request->pruning.unused = true; break;
    case 'a': request->pruning.all = true; break;
    case 't': add_targets(&request->targets, optarg); break;
    case 'u': request->used = true; break;
    case 'd':
        request->pruning.before =
            os_calendar_time() -
            (int64_t)SECONDS_PER_DAY * parse_number("--older-than", optarg, 1, MAX_DAYS);
        break;
    }
}

static const struct action *parse_request(int argc, char **argv, struct request *request)
{
    static const struct option names[] = {
        {"unused", no_argument, NULL, 'n'}, {"older-than", required_argument, NULL, 'd'},
        {"all", no_argument, NULL, 'a'},    {"targets", required_argument, NULL, 't'},
        {"used", no_argument, NULL, 'u'},   OPTIONS_END,
    };
    bool given[CHAR_MAX + 1] = {0};
    for (int option; (option = next_option(argc, argv, ":ht:", names, HELP)) != -1;) {
        take_option(request, option);
        given[option] = true;
    }
    const struct action *action = find_action(optind < argc ? argv[optind++] : "show");
    for (const struct option *option = names; option->name; option++)
        if (given[option->val] && !strchr(action->options, option->val))
            usage_error("store %s does not take --%s", action->name, option->name);
    int count = argc - optind, most = action->several ? count : action->operand != NULL;
    if (action->operand && !count)
        usage_error("store %s needs %s", action->name, action->operand);
    if (count > most)
        usage_error("store %s does not take '%s'", action->name, argv[optind + most]);
    request->operands = argv + optind;
    return action;
}

int command_store(int argc, char **argv)
{
    struct request request = {0};
    const struct action *action = parse_request(argc, argv, &request);
    char *store = store_folder();
    request.store = store;
    action->run(&request);
    buffer_free(&request.targets);
    free(store);
    return print_diag(&request.diag);
}
