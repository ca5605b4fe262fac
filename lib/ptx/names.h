/* The names of one source file, interned, and what they mean in the open scopes. */
#pragma once

#include "ptx/ast.h"

struct binding {
    struct symbol *symbol;
    unsigned depth; /* 0 is module scope */
};

struct name {
    struct binding plain;
    struct binding range;        /* the registers `name<N>` */
    const struct opcode *opcode; /* once the name has been a valid mnemonic */
    enum word word;              /* if the name is a dot and a word */
    uint32_t hash, length;
    char text[];
};

struct names {
    struct arena *arena;
    struct name **table;
    size_t count, capacity;
    unsigned depth;
    VEC(struct shadow {
        struct binding *binding;
        struct binding hidden;
    })
    shadows;
};

/* Starts with the directives and special registers. Free it before the arena. */
struct names *names_create(struct arena *arena);
void names_free(struct names *names);

struct name *names_intern(struct names *names, const char *text, size_t length);
/* NULL if the name is not interned. */
struct name *names_find(const struct names *names, const char *text, size_t length);

void names_bind(struct names *names, struct binding *binding, struct symbol *symbol);
void names_enter(struct names *names);
void names_leave(struct names *names);

/* What an identifier means, or NULL. For one of the registers `name<N>`, also its number. */
struct symbol *names_resolve(const struct names *names, const char *text, size_t length,
                             uint32_t *number);
