#pragma once

#include "support/span.h"

/* A 128-bit hash, which stands for what it was made from. */
struct key {
    uint8_t bytes[16];
};

struct key key_of(const void *data, size_t size);
/* The same as of the pieces joined. */
struct key key_of_pieces(const struct span *pieces, size_t count);
/* Of the data together with a text. */
struct key key_with(const void *data, size_t size, const char *text);
/* Of two keys in order. */
struct key key_pair(struct key first, struct key second);
/* For qsort and tsearch, on anything that starts with a key. */
int key_compare(const void *a, const void *b);
