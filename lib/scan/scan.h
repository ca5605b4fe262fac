/* From a file's bytes to its PTX modules. */
#pragma once

#include "scan/stored.h"
#include "support/diag.h"
#include "support/memory.h"

enum scan_kind {
    SCAN_OTHER, /* nothing that we know */
    SCAN_PTX,   /* text whose first word, past comments, is .version */
    SCAN_FATBIN,
    SCAN_CUBIN,
    SCAN_ELF,
    SCAN_ARCHIVE,
    SCAN_PE, /* also a COFF object */
    SCAN_AMD_FATBIN,
    SCAN_AMD_OBJECT,
};

struct scan_module {
    struct stored_ptx ptx;
    size_t number;    /* its place among the file's modules with PTX, from 0 */
    bool relocatable; /* from nvcc -rdc: it may need linking with the file's other such modules */
};

/* Release it with scan_free. It points into the file's bytes. */
struct scan {
    enum scan_kind kind;
    VEC(struct scan_module) modules;
    size_t machine_only;         /* modules that have NVIDIA machine code and no PTX */
    VEC(struct span) translated; /* our fat binaries: the file, or in place of NVIDIA's in it */
};

/* Whether scan_file could find anything in a file with these first bytes, of which there are
 * SCAN_START_BYTES unless the file is shorter. */
enum { SCAN_START_BYTES = 4096 };
bool scan_may_hold_code(struct span start);

/* Lists modules in file order, reading headers only. Fails only on a damaged file: one without
 * PTX gives no modules. Text of kind SCAN_OTHER gives none either, so folders can be walked. */
bool scan_file(struct span file, const char *name, struct scan *scan, struct diag *diag);

/* The same for a file that the user named: any text counts as PTX, for the parser to judge, and a
 * file without PTX is an error that says why and what to do. Some modules without PTX add a
 * warning. */
bool scan_input(struct span file, const char *name, struct scan *scan, struct diag *diag);

/* Like scan_input, but code that is translated already will do too. */
bool scan_contents(struct span file, const char *name, struct scan *scan, struct diag *diag);

void scan_free(struct scan *scan);

/* "NAME" for a .ptx file, else "NAME[NUMBER]". The caller frees it. */
char *scan_module_name(const struct scan *scan, const struct scan_module *module, const char *name);

/* Replaces the buffer's contents with the text, which suits `struct source`. Using one buffer for
 * many modules saves much of the time. */
bool scan_text(const struct stored_ptx *ptx, const char *name, struct buffer *text,
               struct diag *diag);
