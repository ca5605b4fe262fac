/* What the store's entries are called. A name is the entry's path inside the store, and says all
 * that its contents depend on. docs/store.md shows the layout. */
#pragma once

#include "store/key.h"
#include "target/target.h"

#define STORE_LAYOUT "v1"

/* 16 hexadecimal digits that change with anything that shapes compiled code. */
extern const char STORE_GENERATOR[];

struct entry_name {
    char text[128];
};

enum entry_kind {
    ENTRY_NONE,   /* not the name of an entry */
    ENTRY_INDEX,  /* a code object without code, which describes a module */
    ENTRY_KERNEL, /* a code object with one kernel */
    ENTRY_UNIT,   /* LLVM's object for a unit, so that equal kernels compile once */
    ENTRY_SOURCE, /* the PTX of a module that a program has used */
    ENTRY_USE,    /* empty: a program has used this kernel */
};

struct entry_name name_index(struct key module);
struct entry_name name_kernel(struct key module, const char *kernel, const struct target *target);
struct entry_name name_unit(struct key unit);
struct entry_name name_source(struct key module);
struct entry_name name_use(struct key module, const char *kernel);

struct entry_facts {
    enum entry_kind kind;
    bool outdated;               /* from another code generator */
    const struct target *target; /* of a kernel; NULL if this release does not know it */
    struct entry_name use;       /* of an index or a kernel: the entry that records its use */
};

/* Accepts only what the functions above could have made, so such a name stays inside the store. */
struct entry_facts name_parse(const char *text);
