/* Progress on standard error: a bar on a terminal, an occasional line elsewhere, and nothing for
 * short work. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct progress {
    double start, next; /* `next` is when to print again, in seconds after `start` */
    bool terminal, drawn;
};

struct progress progress_start(void);
/* A ptx2gcn_progress_fn, for a struct progress. */
void progress_show(void *context, double done, size_t kernels);
/* Removes the bar, to make way for other text. */
void progress_clear(struct progress *progress);

/* As in "2 min 05 s". */
struct duration_text {
    char text[32];
};
struct duration_text format_duration(double seconds);
