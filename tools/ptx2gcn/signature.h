/* The C declaration of a kernel, as far as its mangled name and its PTX parameters tell it. */
#pragma once

#include "format/interface.h"
#include "support/arena.h"

struct signature {
    const char *identifier; /* "scale_float" for scale<float>, "a_b" for a::b */
    const char **types;     /* by parameter; NULL for one that is passed by address */
};

struct signature signature_of(const struct kernel_info *kernel, struct arena *arena);

/* `text` with each run of other characters than letters and digits as one underscore. */
char *signature_identifier(const char *text, size_t length, struct arena *arena);
