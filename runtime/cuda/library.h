/* Libraries: modules that belong to no context, and are loaded into each on first use. */
#pragma once

#include "cuda/driver.h"

/* What something is in one context. It is stale once the context's id has changed. */
struct binding {
    CUcontext context;
    uint64_t id;
    void *handle;
};

struct bindings {
    struct binding *items;
    size_t count, capacity;
};

/* A kernel, or a variable that the runtime API knows by a host address. */
struct CUkern_st {
    enum handle_kind kind;
    enum symbol_kind symbol_kind;
    CUlibrary library;
    const char *name;
    const void *host; /* for a managed variable, the pointer through which the host reaches it */
    struct bindings functions;
};

struct CUlib_st {
    const void *image;
    bool registered;  /* by the runtime API; if not, it owns its image */
    int architecture; /* -1 until the registry has looked */
    struct os_lock lock;
    struct bindings modules;
    VEC(CUkernel) symbols;
};

int library_module(CUlibrary library, CUcontext context, CUmodule *module);

/* Replaces a CUkernel, passed as a CUfunction, by its function in the context. */
int function_resolve(CUfunction *function, CUcontext context);

/* ---- registry.c ---- */

/* Counts the libraries that have gone, and whose addresses may therefore have a new meaning. */
extern _Atomic uint64_t registry_removals __attribute__((visibility("hidden")));

CUlibrary registry_add(const void *image, bool registered);
/* With the library's lock held. Without a host address, the symbol owns `name`. */
CUkernel registry_add_symbol(CUlibrary library, enum symbol_kind kind, const void *host,
                             const char *name);
void registry_remove(CUlibrary library);
