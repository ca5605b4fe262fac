/* Writing files so that they appear whole or not at all, even if the process is killed. */
#pragma once

#include "os/file.h"

struct os_output {
    os_handle handle; /* write to this */
    char *path;       /* NULL for a stream */
    unsigned mode;
};

/* Ends the name that a file has while it replaces another. A power cut may leave one. */
#define OS_DRAFT_SUFFIX ".ptx2gcn-draft"

/* Whether os_output_open would write in place. */
bool os_is_stream(const char *path);

/* For a file that the user names. "-" is standard output; devices and pipes are written in place,
 * and a link is followed. */
bool os_output_open(struct os_output *output, const char *path);
/* For a file that only its owner may read. Whatever has that name is replaced. */
bool os_output_open_private(struct os_output *output, const char *path);
/* Puts the file in place if `keep`, else drops it. Returns whether it is in place. */
bool os_output_close(struct os_output *output, bool keep);

/* A file that has no name, and vanishes when closed: in `folder` if that is not NULL and can hold
 * one, else in the temporary folder. */
os_handle os_scratch_file(const char *folder);
