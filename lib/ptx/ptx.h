/* The front end, as the driver sees it. */
#pragma once

#include "format/interface.h"
#include "support/diag.h"

enum { PTX_HIGHEST_SM = 90 }; /* later targets compile too, unless they use later instructions */

struct ptx_module;

/* Parses declarations only and skims function bodies, so that one kernel of a large module is
 * cheap. Several sources are linked into one module, as `nvcc -rdc` does. Sources are UTF-8 or
 * Latin-1 without a BOM, and must outlive the module. Returns NULL after recording errors. */
struct ptx_module *ptx_parse(const struct source *sources, size_t count, struct diag *diag);
void ptx_free(struct ptx_module *module);

const struct module_info *ptx_info(const struct ptx_module *module);

/* The nth .extern function or variable that no source defines, or NULL past the last. */
const char *ptx_unresolved(const struct ptx_module *module, size_t n);
/* The nth .visible or .weak function or variable that is defined here, or NULL past the last. */
const char *ptx_exported(const struct ptx_module *module, size_t n);

/* A kernel with all that it can call: the unit of work, caching and failure. */
struct unit {
    const struct ptx_module *module;
    size_t kernel;   /* index into module_info.kernels */
    uint8_t key[16]; /* equal for units that compile to the same object, whatever their names */
    size_t cost;     /* roughly proportional to compile time; in PTX statements */
    uint32_t needs;  /* enum kernel_need */
    struct ptx_function **functions; /* the kernel first */
    size_t function_count;
};

/* Parses and checks the bodies that the kernel reaches. The unit lives as long as the module. */
bool ptx_unit(struct ptx_module *module, size_t kernel, struct diag *diag, struct unit *unit);

/* Parses and checks the bodies that no unit has reached, so that all invalid input is reported. */
bool ptx_check_rest(struct ptx_module *module, struct diag *diag);

/* Records an error at the kernel's declaration, naming it: for crashes while compiling it. */
void ptx_unit_error(const struct unit *unit, struct diag *diag, const char *reason);
