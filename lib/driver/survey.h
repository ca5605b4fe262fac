/* Finding the PTX of an application. */
#pragma once

#include "driver/inputs.h"

/* Zeroed, it is empty. The lists are lines of text, ready to print. */
struct survey {
    struct inputs inputs;
    struct buffer without_ptx, unreadable, closed;
    struct diag diag;
    bool uses_blas; /* so that the application also needs the kernels of our cuBLAS */
};

/* Adds a file, or all files below a folder. Nothing that is read is ever executed. */
void survey_path(struct survey *survey, const char *path);
/* Adds the modules that programs have used with this store. */
void survey_used(struct survey *survey, const char *store);
void survey_free(struct survey *survey);
