/* The modules to compile, and the files that they lie in. */
#pragma once

#include "scan/scan.h"
#include "store/source.h"
#include "support/arena.h"

struct input_file {
    struct span bytes;
    struct buffer memory; /* holds the bytes, unless they are mapped */
};

struct module {
    const char *name;
    struct module_source source; /* has no parts once it is linked into an earlier module */
    struct span mapping;         /* of its file, if that is mapped */
    size_t scope;                /* only modules of one scope are linked with each other */
    bool relocatable;            /* from nvcc -rdc */
};

/* Zeroed, it is empty. */
struct inputs {
    VEC(struct input_file) files;
    VEC(struct module) modules;
    struct arena names;
};

/* Also reads pipes, and standard input as "-". */
bool input_open(struct input_file *file, const char *path, struct diag *diag);
void input_close(struct input_file *file);
/* What diagnostics call the file. */
const char *input_name(const char *path);

/* Adds the modules that `scan` found in a file, and takes over both. */
void inputs_add(struct inputs *inputs, struct input_file *file, struct scan *scan, const char *name,
                size_t scope);
/* Adds a module in a scope of its own, and takes over `source`. */
void inputs_add_source(struct inputs *inputs, struct module_source source);
void inputs_free(struct inputs *inputs);

/* Of its text, decompressed. */
uint64_t module_size(const struct module *module);
