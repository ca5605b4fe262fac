/* vprintf copies its format and arguments into the runtime's buffer; the host does the formatting.
 * format/services.h describes the records. */
#include "device/device.h"

struct writer {
    GLOBAL char *record; /* NULL while measuring */
    uint32_t size;
};

/* A string with its NUL if `width` is 0, else that many bytes of a number, padded to 8. */
INLINE void put(struct writer *writer, const char *item, uint32_t width)
{
#pragma nounroll
    for (uint32_t i = 0, ends = false; !ends; i++, writer->size++) {
        bool pads = width && i >= width;
        char byte = item[pads ? 0 : i] & -!pads;
        if (writer->record)
            writer->record[writer->size] = byte;
        ends = width ? i == 7 : !byte;
    }
}

/* Sets of letters, in either case. */
#define LETTER(c) (1U << ((c) & 31))
#define LONG_SIZES (LETTER('l') | LETTER('z') | LETTER('j') | LETTER('t'))
#define WIDE_KINDS \
    (LETTER('s') | LETTER('p') | LETTER('a') | LETTER('e') | LETTER('f') | LETTER('g'))

struct reader {
    const char *format;
    bool converting, is_long;
};

/* The next `*` or conversion that takes an argument, or NUL. Every kernel that prints compiles
 * this, so it does without branches. */
INLINE char next_conversion(struct reader *reader)
{
    for (;;) {
        char c = *reader->format++;
        uint32_t letter = (uint8_t)((c | ' ') - 'a') < 26 ? LETTER(c) : 0;
        bool ends = (letter & ~(LONG_SIZES | LETTER('h'))) != 0;
        bool takes = reader->converting & (ends | (c == '*'));
        reader->is_long = reader->converting & (reader->is_long | ((letter & LONG_SIZES) != 0));
        reader->converting = (reader->converting & !ends) ^ (c == '%');
        if (takes | !c)
            return c;
    }
}

/* Each argument lies at its natural alignment. Returns how many there were. */
INLINE int put_items(struct writer *writer, const char *format, uintptr_t arguments)
{
    struct reader reader = {.format = format};
    const char *item = format;
#pragma nounroll
    for (int count = 0, width = 0;; count++) {
        put(writer, item, width);
        char c = next_conversion(&reader);
        if (!c)
            return count;
        bool wide = (c != '*') & ((LETTER(c) & WIDE_KINDS) != 0 || (reader.is_long & (c != 'c')));
        arguments += wide ? arguments & 4 : 0;
        item = (const char *)arguments;
        width = wide ? 8 : 4;
        arguments += width;
        if (c == 's') {
            item = *(const char *const *)item ? *(const char *const *)item : "(null)";
            width = 0;
        }
    }
}

__attribute__((noinline)) int print_record(const char *format, uintptr_t arguments)
{
    GLOBAL struct services *all = services();
    if (!all || !format)
        return -1;
    /* The first pass measures the record, and the second writes it. */
#pragma nounroll
    for (struct writer writer = {0, 0};;) {
        writer.size = sizeof(uint32_t);
        int count = put_items(&writer, format, arguments);
        if (writer.record ||
            __scoped_atomic_load_n(&all->print_used, __ATOMIC_RELAXED, GPU_SCOPE) > all->print_size)
            return count;
        uint32_t size = (writer.size + 3) & ~3U;
        uint64_t start =
            __scoped_atomic_fetch_add(&all->print_used, size, __ATOMIC_RELAXED, GPU_SCOPE);
        bool fits = start + size <= all->print_size;
        writer.record = (GLOBAL char *)(all->print_buffer + start);
        if (start + sizeof size <= all->print_size)
            *(GLOBAL uint32_t *)writer.record = fits ? size : 0;
        if (!fits)
            return count;
    }
}
