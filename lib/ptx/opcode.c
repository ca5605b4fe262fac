#include "ptx/opcode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* clang-format off */
const struct word_info word_infos[WORD_COUNT] = {
    {"", 0, CLASS_OTHER},
#define TYPE(spelling, bits, class) {#spelling, bits, CLASS_##class},
#define WORD(spelling) {#spelling, 0, CLASS_OTHER},
#define NAMED(identifier, spelling) {spelling, 0, CLASS_OTHER},
#include "ptx/words.def"
};

const struct op_info op_infos[OP_COUNT] = {
#define OP(identifier, mnemonic, traits, lowering, forms) {mnemonic, traits, forms},
#include "ptx/ops.def"
};
/* clang-format on */

/* Valid PTX that AMD GPUs have no counterpart for, by a part of its mnemonic. */
static const struct {
    const char *part, *feature;
} left_out[] = {
    {".bulk", "bulk copies"},
    {"tensormap", "bulk tensor copies"},
    {"cluster", "clusters"},
    {"mapa", "clusters"},
    {"getctarank", "clusters"},
    {"st.async", "clusters"},
    {"red.async", "clusters"},
    {"wgmma", "warpgroup matrix operations"},
    {"multimem", "multimem addresses"},
    {".oob", "the out-of-bounds values of bulk tensor copies"},
    {"istypep", "texture and surface references"},
    {"tcgen05", "tensor memory operations"},
};

static bool spells(const char *spelling, const char *text, size_t length)
{
    return spelling[0] == text[0] && !strncmp(spelling, text, length) && !spelling[length];
}

static enum word find_word(const char *text, size_t length)
{
    for (unsigned word = 1; word < WORD_COUNT; word++)
        if (spells(word_infos[word].spelling, text, length))
            return word;
    return W_NONE;
}

/* The longest mnemonic that starts the text. Returns its length, or 0. */
static size_t find_op(const char *text, enum op *found)
{
    size_t best = 0;
    for (unsigned op = 0; op < OP_COUNT; op++) {
        const char *mnemonic = op_infos[op].mnemonic;
        if (mnemonic[0] != text[0])
            continue;
        size_t length = strlen(mnemonic);
        if (length > best && !strncmp(text, mnemonic, length) &&
            (!text[length] || text[length] == '.')) {
            best = length;
            *found = op;
        }
    }
    return best;
}

static bool group_offers(const char *group, enum word word)
{
    for (;; group++) {
        size_t length = strcspn(group, "|? ");
        if (spells(word_infos[word].spelling, group, length))
            return true;
        group += length;
        if (*group != '|')
            return false;
    }
}

/* Each group of the form takes the first unused word that it offers; types cannot overtake. */
static bool form_matches(const char *group, const struct opcode *opcode)
{
    unsigned used = 0;
    for (size_t length; *(group += strspn(group, " ")) != ';'; group += length) {
        length = strcspn(group, " ");
        bool taken = false, type_waiting = false;
        for (unsigned i = 0; i < opcode->word_count && !taken; i++) {
            if (used >> i & 1)
                continue;
            bool is_type = type_bits(opcode->words[i]);
            taken = !(is_type && type_waiting) && group_offers(group, opcode->words[i]);
            type_waiting |= is_type;
            used |= (unsigned)taken << i;
        }
        if (!taken && group[length - 1] != '?')
            return false;
    }
    return used == (1U << opcode->word_count) - 1;
}

static struct slot decode_slot(const char *text, size_t length, const struct opcode *opcode)
{
    static const char marks[] = "=|?#!_*{~&%.["; /* in the order of enum slot_flag */
    struct slot slot = {0};
    const char *name = text;
    size_t name_length = 0;
    for (const char *c = text; c < text + length; c++) {
        const char *mark = strchr(marks, *c);
        if (mark)
            slot.flags |= 1U << (mark - marks);
        else if (*c != '}' && *c != ']' && !name_length++)
            name = c;
    }
    if (spells("label", name, name_length))
        slot.flags |= SLOT_LABEL;
    else if (spells("cc", name, name_length))
        slot = (struct slot){slot.flags | SLOT_CARRY, W_pred};
    else if (*name == 'W')
        slot.type = opcode->types[0] + 1;
    else if (*name >= 'T' && *name <= 'V')
        slot.type = opcode->types[*name - 'T'];
    else
        slot.type = find_word(name, name_length);
    return slot;
}

static bool match_form(struct opcode *opcode)
{
    for (const char *form = op_infos[opcode->op].forms; *form; form = strchr(form, '\n') + 1) {
        char *modifiers;
        opcode->lowest_sm = strtoul(form, &modifiers, 10);
        if (!form_matches(modifiers, opcode))
            continue;
        const char *slot = strchr(modifiers, ';') + 1;
        for (size_t length; *(slot += strspn(slot, " ")) != '\n'; slot += length) {
            length = strcspn(slot, " \n");
            opcode->slots[opcode->slot_count++] = decode_slot(slot, length, opcode);
        }
        return true;
    }
    return false;
}

static bool read_modifiers(const char *text, struct opcode *opcode, struct buffer *reason)
{
    unsigned type_count = 0;
    for (size_t length; *text++; text += length) {
        length = strcspn(text, ".");
        enum word word = find_word(text, length);
        if (!word) {
            buffer_printf(reason, "unknown modifier '.%.*s' in '%s'", (int)length, text,
                          opcode->text);
            return false;
        }
        if (opcode->word_count == MAX_WORDS || (type_bits(word) && type_count == MAX_TYPES)) {
            buffer_printf(reason, "too many modifiers in '%s'", opcode->text);
            return false;
        }
        if (type_bits(word))
            opcode->types[type_count++] = word;
        opcode->words[opcode->word_count++] = word;
        opcode->word_set[word / 64] |= 1ULL << word % 64;
    }
    return true;
}

/* `bar.cta.sync` is the manual's other name for `barrier.sync.aligned`. */
static const char *spell_barrier(const char *text, char *spelled, size_t size)
{
    size_t length = strcspn(text, ".");
    bool aligned = spells("bar", text, length);
    if ((!aligned && !spells("barrier", text, length)) || !strncmp(text, "bar.warp", 8))
        return text;
    length += strncmp(text + length, ".cta", 4) ? 0 : 4;
    snprintf(spelled, size, "barrier%s%s", text + length, aligned ? ".aligned" : "");
    return spelled;
}

static void summarise(struct opcode *opcode)
{
    opcode->traits = op_infos[opcode->op].traits;
    enum word vector = opcode_find(opcode, W_v2, W_v8);
    opcode->vector = vector ? 2U << (vector - W_v2) : 1;
    enum word space = opcode_find(opcode, W_global, W_param_func);
    opcode->space = !space                  ? W_generic
                    : space == W_shared_cta ? W_shared
                    : space > W_generic     ? W_param
                                            : space;
    opcode->hash = XXH3_64bits_withSeed(opcode->words, sizeof opcode->words, opcode->op);
}

bool opcode_decode(const char *text, struct opcode *opcode, struct buffer *reason)
{
    *opcode = (struct opcode){.text = text};
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (strstr(text, left_out[i].part)) {
            buffer_printf(reason, "cannot translate '%s': %s are not supported", text,
                          left_out[i].feature);
            return false;
        }
    char spelled[128];
    const char *mnemonic = spell_barrier(text, spelled, sizeof spelled);
    size_t length = find_op(mnemonic, &opcode->op);
    if (!length) {
        buffer_printf(reason, "unknown instruction '%s'", text);
        return false;
    }
    if (!read_modifiers(mnemonic + length, opcode, reason))
        return false;
    if (!match_form(opcode)) {
        buffer_printf(reason, "'%s' has no form with these types and modifiers: '%s'",
                      op_infos[opcode->op].mnemonic, text);
        return false;
    }
    summarise(opcode);
    return true;
}
