#include "target/names.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *processor, *cards;
} CARDS[] = {
    {"gfx803", "RX 460, RX 470, RX 480, RX 550, RX 560, RX 570, RX 580, RX 590, R9 Nano, R9 Fury, "
               "R9 Fury X, Pro WX 5100, Pro WX 7100, MI6, MI8"},
    {"gfx900", "RX Vega 56, RX Vega 64, Vega Frontier Edition, Pro WX 8200, Pro WX 9100, MI25"},
    {"gfx902", "Ryzen 3 2200G, Ryzen 5 2400G"},
    {"gfx904", "Pro Vega 16, Pro Vega 20"},
    {"gfx906", "Radeon VII, MI50, MI60"},
    {"gfx908", "MI100"},
    {"gfx90a", "MI210, MI250, MI250X"},
    {"gfx90c", "Ryzen 7 4700G, Ryzen 5 5600G, Ryzen 7 5700G"},
    {"gfx942", "MI300A, MI300X, MI325X"},
    {"gfx950", "MI350X, MI355X"},
    {"gfx1010", "RX 5600, RX 5600 XT, RX 5700, RX 5700 XT, Pro W5700"},
    {"gfx1011", "Pro V520"},
    {"gfx1012", "RX 5300, RX 5500, RX 5500 XT, Pro W5500"},
    {"gfx1013", "BC-250"},
    {"gfx1030", "RX 6800, RX 6800 XT, RX 6900 XT, RX 6950 XT, Pro W6800, Pro V620"},
    {"gfx1031", "RX 6700, RX 6700 XT, RX 6750 XT, RX 6700M, RX 6800M"},
    {"gfx1032", "RX 6600, RX 6600 XT, RX 6650 XT, RX 6600M, Pro W6600"},
    {"gfx1033", "Steam Deck"},
    {"gfx1034", "RX 6400, RX 6500 XT, Pro W6400"},
    {"gfx1035", "660M, 680M"},
    {"gfx1100", "RX 7900 GRE, RX 7900 XT, RX 7900 XTX, Pro W7800, Pro W7900"},
    {"gfx1101", "RX 7700 XT, RX 7800 XT, Pro W7700, Pro V710"},
    {"gfx1102", "RX 7600, RX 7600 XT, Pro W7500, Pro W7600"},
    {"gfx1103", "740M, 760M, 780M"},
    {"gfx1150", "880M, 890M"},
    {"gfx1151", "8050S, 8060S"},
    {"gfx1152", "840M, 860M"},
    {"gfx1200", "RX 9060, RX 9060 XT"},
    {"gfx1201", "RX 9070, RX 9070 GRE, RX 9070 XT, AI Pro R9700"},
};

/* Words that people and drivers put around a card's name, and that tell no two cards apart. */
static const char *const FILLERS[] = {"amd",    "radeon", "instinct", "graphics",
                                      "series", "tm",     "rx",       "pro"};

enum { NAME_SIZE = 48 };

/* A name as written, and the letters and digits that matter in it. */
struct name {
    const char *text;
    int length;
    char essence[NAME_SIZE];
};

struct match {
    struct name name;
    const struct target *target; /* NULL for a keyword */
    unsigned distance;
};

static size_t filler_length(const char *at, const char *end)
{
    for (size_t i = 0; i < COUNT_OF(FILLERS); i++) {
        size_t length = strlen(FILLERS[i]);
        if (length <= (size_t)(end - at) && strncasecmp(at, FILLERS[i], length) == 0)
            return length;
    }
    return 0;
}

/* Takes the next item of a comma-separated list; the list becomes NULL after its last. */
static struct name take_name(const char **list)
{
    const char *at = *list + strspn(*list, " \t"), *end = at + strcspn(at, ",");
    *list = *end ? end + 1 : NULL;
    struct name name = {.text = at, .length = (int)(end - at)};
    for (size_t used = 0; at < end && *at != ':' && used < NAME_SIZE - 1;) {
        size_t filler = filler_length(at, end);
        if (!filler && isalnum((unsigned char)*at))
            name.essence[used++] = (char)tolower((unsigned char)*at);
        at += filler ? filler : 1;
    }
    return name;
}

static unsigned least(unsigned a, unsigned b)
{
    return a < b ? a : b;
}

static unsigned edit_distance(const char *a, const char *b)
{
    unsigned row[NAME_SIZE];
    size_t length = strlen(b);
    for (unsigned j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        unsigned diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            unsigned replaced = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = least(replaced, least(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static size_t common_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

static void consider(struct match *best, const struct name *wanted, const char *names,
                     const struct target *target)
{
    while (names && *names) {
        struct name name = take_name(&names);
        unsigned distance = edit_distance(wanted->essence, name.essence);
        if (distance < best->distance ||
            (distance == best->distance && common_start(wanted->essence, name.essence) >
                                               common_start(wanted->essence, best->name.essence)))
            *best = (struct match){name, target, distance};
    }
}

static struct match closest(const struct name *wanted)
{
    struct match best = {.distance = UINT_MAX};
    consider(&best, wanted, "all, native", NULL);
    for (const struct target *t = target_table; t < target_table + TARGET_COUNT; t++) {
        consider(&best, wanted, t->name, t);
        consider(&best, wanted, target_cards(t), t);
    }
    return best;
}

static void report_unknown(const struct name *name, const struct match *match, struct diag *diag)
{
    char hint[128] = "";
    if (strncmp(name->essence, "sm", 2) == 0 || strncmp(name->essence, "compute", 7) == 0)
        snprintf(hint, sizeof hint, "; a target is an AMD GPU, such as gfx1100");
    else if (match->distance <= (strlen(name->essence) + 2) / 3)
        snprintf(hint, sizeof hint, "; did you mean '%.*s'?", match->name.length, match->name.text);
    diag_error(diag, "ptx2gcn", "unknown target '%.*s'%s ('ptx2gcn targets' lists them)",
               name->length, name->text, hint);
}

static bool add_named(struct target_list *list, const struct name *name, target_native_fn *native,
                      struct diag *diag)
{
    struct match match = closest(name);
    if (match.distance) {
        report_unknown(name, &match, diag);
        return false;
    }
    if (match.target)
        target_list_add(list, match.target);
    else if (strcmp(name->essence, "native") == 0)
        return native(list, diag);
    else
        for (const struct target *t = target_table; t < target_table + TARGET_COUNT; t++)
            if (target_in_all(t))
                target_list_add(list, t);
    return true;
}

void target_list_add(struct target_list *list, const struct target *target)
{
    for (size_t i = 0; i < list->count; i++)
        if (target_fit(list->items[i], target) == FIT_EXACT)
            return;
    list->items[list->count++] = target;
}

bool target_list_parse(struct target_list *list, const char *text, target_native_fn *native,
                       struct diag *diag)
{
    bool ok = true;
    while (text) {
        struct name name = take_name(&text);
        ok = add_named(list, &name, native, diag) && ok;
    }
    return ok;
}

bool target_in_all(const struct target *target)
{
    return !target->generic;
}

const char *target_cards(const struct target *target)
{
    for (size_t i = 0; i < COUNT_OF(CARDS); i++)
        if (strcmp(CARDS[i].processor, target->name) == 0)
            return CARDS[i].cards;
    return "";
}
