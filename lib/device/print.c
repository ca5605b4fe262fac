/* vprintf copies its format and arguments into the runtime's buffer; the host does the formatting.
 * format/services.h describes the records. */
#include "device/device.h"

struct writer {
    GLOBAL char *record; /* NULL while measuring */
    uint32_t size;
};

INLINE void put(struct writer *writer, char byte)
{
    if (writer->record)
        writer->record[writer->size] = byte;
    writer->size++;
}

INLINE void put_string(struct writer *writer, const char *text)
{
    do
        put(writer, *text);
    while (*text++);
}

INLINE bool is_letter(char c)
{
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

/* Each argument lies at its natural alignment. Returns how many there were. */
INLINE int put_arguments(struct writer *writer, const char *format, uintptr_t arguments)
{
    int count = 0;
    bool converting = false, is_long = false;
    for (char c; (c = *format++);) {
        if (c == '%' || !converting) {
            converting = c == '%' && !converting;
            is_long = false;
            continue;
        }
        bool is_length = c == 'l' || c == 'z' || c == 'j' || c == 't' || c == 'L';
        is_long |= is_length;
        if (c != '*' && (is_length || c == 'h' || !is_letter(c)))
            continue;
        converting = c == '*';
        char lower = c | ' ';
        bool wide = c == 's' || c == 'p' || lower == 'a' || (lower >= 'e' && lower <= 'g') ||
                    (is_long && c != 'c');
        arguments += wide ? arguments & 4 : 0;
        uint64_t bits = wide ? *(const uint64_t *)arguments : *(const uint32_t *)arguments;
        arguments += wide ? 8 : 4;
        count++;
        if (c == 's')
            put_string(writer, bits ? (const char *)bits : "(null)");
        else
#pragma nounroll
            for (int i = 0; i < 64; i += 8)
                put(writer, bits >> i);
    }
    return count;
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
        put_string(&writer, format);
        int count = put_arguments(&writer, format, arguments);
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
