/* Changes whole words and lines half of the time, since a changed byte seldom gets past the parser.
 */
#include "support/span.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

enum { LONGEST_PIECE = 512, TRIES = 32 };

typedef bool byte_class(uint8_t byte);

static bool in_word(uint8_t byte)
{
    return isalnum(byte) || byte == '_';
}

static bool in_line(uint8_t byte)
{
    return byte != '\n';
}

/* The run of bytes around a random place, with the one before it: a dot, a blank or a newline. */
static struct span pick(struct span text, byte_class *belongs, unsigned *seed)
{
    /* Declarations come first, and the second half has more to find. */
    size_t start = rand_r(seed) % text.size, other = rand_r(seed) % text.size;
    start = start > other ? start : other;
    size_t end = start + 1;
    while (start && belongs(text.data[start]))
        start--;
    while (end < text.size && belongs(text.data[end]))
        end++;
    return (struct span){text.data + start, end - start};
}

/* Puts `new`, which may lie in `data` too, in the place of `old`. Returns the size afterwards. */
static size_t replace(uint8_t *data, size_t size, size_t max_size, struct span old, struct span new)
{
    uint8_t copy[LONGEST_PIECE];
    if (new.size > sizeof copy || size - old.size + new.size > max_size)
        return size;
    memcpy(copy, new.data, new.size);
    size_t at = old.data - data;
    memmove(data + at + new.size, old.data + old.size, size - at - old.size);
    memcpy(data + at, copy, new.size);
    return size - old.size + new.size;
}

/* Borrows from `lender` a word that starts like one of ours, or a line. */
static size_t borrow(uint8_t *data, size_t size, size_t max_size, struct span lender,
                     unsigned *seed)
{
    bool word = rand_r(seed) % 2;
    byte_class *belongs = word ? in_word : in_line;
    struct span old = pick((struct span){data, size}, belongs, seed);
    struct span new = pick(lender, belongs, seed);
    for (int i = 0; word && i < TRIES && new.data[0] != old.data[0]; i++)
        new = pick(lender, belongs, seed);
    int way = rand_r(seed) % 8;
    if (way == 0)
        new.size = 0;
    else if (!word && way < 6)
        old.size = 0;
    return replace(data, size, max_size, old, new);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (!size || rand_r(&seed) % 2)
        return LLVMFuzzerMutate(data, size, max_size);
    return borrow(data, size, max_size, (struct span){data, size}, &seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed)
{
    if (!size || !other_size || size > max_size)
        return 0;
    memcpy(out, data, size);
    return borrow(out, size, max_size, (struct span){other, other_size}, &seed);
}
