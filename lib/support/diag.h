/* Libraries record errors here; only tools print them. */
#pragma once

#include "support/buffer.h"

/* Text under the name that diagnostics show. text[size] must be a readable NUL. */
struct source {
    const char *name;
    const char *text;
    size_t size;
    size_t mark, lines_before_mark; /* at the latest error, so that many errors take linear time */
};

/* A zeroed diag is empty. Release it with buffer_free(&diag.text). */
struct diag {
    struct buffer text; /* whole lines, ready to print */
    unsigned errors;
};

enum { DIAG_MAX_ERRORS = 20 }; /* later errors are counted but not written */

/* "subject: error: message" */
void diag_error(struct diag *diag, const char *subject, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds all that `other` holds. */
void diag_append(struct diag *diag, const struct diag *other);

/* "file:line:column: error: message", then the source line and a caret. */
void diag_error_at(struct diag *diag, struct source *source, size_t offset, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
