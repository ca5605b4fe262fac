#include "support/diag.h"

#include <string.h>

enum { EXCERPT_REACH = 120 }; /* initialisers make lines of megabytes */

void diag_error(struct diag *diag, const char *subject, const char *format, ...)
{
    if (diag->errors++ >= DIAG_MAX_ERRORS)
        return;
    va_list args;
    va_start(args, format);
    buffer_printf(&diag->text, "%s: error: ", subject);
    buffer_vprintf(&diag->text, format, args);
    buffer_printf(&diag->text, "\n");
    va_end(args);
}

void diag_append(struct diag *diag, const struct diag *other)
{
    buffer_append(&diag->text, other->text.data, other->text.size);
    diag->errors += other->errors;
}

static void append_excerpt(struct buffer *out, const char *line, const char *at)
{
    const char *from = at - line > EXCERPT_REACH ? at - EXCERPT_REACH : line;
    for (const char *c = from; c < at + EXCERPT_REACH && *c && *c != '\r' && *c != '\n'; c++)
        buffer_append(out, (unsigned char)*c < ' ' && *c != '\t' ? "?" : c, 1);
    buffer_printf(out, "\n");
    for (const char *c = from; c < at; c++)
        if ((*c & 0xc0) != 0x80) /* UTF-8 continuation bytes take no column */
            buffer_append(out, *c == '\t' ? "\t" : " ", 1);
    buffer_printf(out, "^\n");
}

static size_t count_lines(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static size_t line_number(struct source *source, size_t offset)
{
    const char *mark = source->text + source->mark, *at = source->text + offset;
    source->lines_before_mark += count_lines(mark, at);
    source->lines_before_mark -= count_lines(at, mark);
    source->mark = offset;
    return source->lines_before_mark + 1;
}

void diag_error_at(struct diag *diag, struct source *source, size_t offset, const char *format, ...)
{
    if (diag->errors++ >= DIAG_MAX_ERRORS)
        return;
    const char *at = source->text + offset, *newline = memrchr(source->text, '\n', offset);
    const char *line = newline ? newline + 1 : source->text;
    size_t number = line_number(source, offset);

    va_list args;
    va_start(args, format);
    buffer_printf(&diag->text, "%s:%zu:%td: error: ", source->name, number, at - line + 1);
    buffer_vprintf(&diag->text, format, args);
    buffer_printf(&diag->text, "\n");
    va_end(args);
    append_excerpt(&diag->text, line, at);
}
