#include "core/print.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST_FIELD = 1 << 20 };

/* A conversion specification, in the terms of the C standard. */
struct conversion {
    char flags[8];
    int width, precision;
    unsigned bits;
    char specifier;
};

static uint64_t take_number(struct span *items)
{
    uint64_t value = 0;
    if (items->size >= sizeof value) {
        memcpy(&value, items->data, sizeof value);
        *items = (struct span){items->data + sizeof value, items->size - sizeof value};
    }
    return value;
}

static const char *take_string(struct span *items)
{
    const char *text = (const char *)items->data;
    size_t size = strnlen(text, items->size) + 1;
    if (size > items->size)
        return "";
    *items = (struct span){items->data + size, items->size - size};
    return text;
}

static int parse_amount(const char **format, struct span *items)
{
    long amount = 0;
    if (**format == '*') {
        ++*format;
        amount = (int32_t)take_number(items);
    } else if (**format >= '0' && **format <= '9') {
        amount = strtol(*format, (char **)format, 10);
    }
    return amount > WIDEST_FIELD ? WIDEST_FIELD : amount < -WIDEST_FIELD ? -WIDEST_FIELD : amount;
}

/* `format` points past the %. Returns where the conversion ends. */
static const char *parse(const char *format, struct span *items, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = -1, .bits = 32};
    for (; *format && strchr("-+ #0", *format); format++)
        if (!strchr(conversion->flags, *format))
            conversion->flags[strlen(conversion->flags)] = *format;
    conversion->width = parse_amount(&format, items);
    if (*format == '.') {
        format++;
        conversion->precision = parse_amount(&format, items);
    }
    for (; *format && strchr("hlLjzt", *format); format++)
        conversion->bits = *format != 'h' ? 64 : conversion->bits == 16 ? 8 : 16;
    conversion->specifier = *format;
    return *format ? format + 1 : format;
}

/* Returns false for a specifier that C does not have, and for %n. */
static bool convert(const struct conversion *c, struct span *items, struct buffer *text)
{
    bool integer = strchr("diouxX", c->specifier), real = strchr("aAeEfFgG", c->specifier);
    if (!c->specifier || !(integer || real || strchr("csp", c->specifier)))
        return false;
    char format[24];
    snprintf(format, sizeof format, "%%%s*.*%s%c", c->flags, integer ? "ll" : "", c->specifier);
    if (c->specifier == 's') {
        buffer_printf(text, format, c->width, c->precision, take_string(items));
        return true;
    }
    union {
        uint64_t bits;
        double real;
        void *pointer;
    } value = {take_number(items)};
    unsigned unused = 64 - c->bits;
    if (real)
        buffer_printf(text, format, c->width, c->precision, value.real);
    else if (c->specifier == 'p')
        buffer_printf(text, format, c->width, -1, value.pointer);
    else if (c->specifier == 'c')
        buffer_printf(text, format, c->width, -1, (int)value.bits);
    else if (c->specifier == 'd' || c->specifier == 'i')
        buffer_printf(text, format, c->width, c->precision,
                      (long long)(value.bits << unused) >> unused);
    else
        buffer_printf(text, format, c->width, c->precision,
                      (unsigned long long)value.bits << unused >> unused);
    return true;
}

static void print_record(struct span items, struct buffer *text)
{
    const char *format = take_string(&items);
    for (const char *percent; (percent = strchr(format, '%'));) {
        struct conversion conversion;
        buffer_append(text, format, percent - format);
        format = parse(percent + 1, &items, &conversion);
        if (conversion.specifier == '%')
            buffer_append(text, "%", 1);
        else if (!convert(&conversion, &items, text))
            buffer_append(text, percent, format - percent);
    }
    buffer_append(text, format, strlen(format));
}

void print_records(struct span records, struct buffer *text)
{
    uint32_t size;
    for (size_t at = 0; span_holds(records, at, sizeof size); at += size) {
        memcpy(&size, records.data + at, sizeof size);
        if (size <= sizeof size || !span_holds(records, at, size))
            return;
        print_record((struct span){records.data + at + sizeof size, size - sizeof size}, text);
    }
}
