/* This process, and running other programs. */
#pragma once

#include "os/file.h"

/* The processors that this process may use. */
unsigned os_processor_count(void);

/* NULL removes the variable. */
void os_set_variable(const char *name, const char *value);

/* Makes a write past the limit on file size fail, as on a full disk, and not end the process. */
void os_survive_size_limit(void);

/* Keeps files from taking the place of a standard stream that is closed, and so from getting what
 * is printed. Using that stream still fails. */
void os_guard_standard_handles(void);

/* Raises the limit on open files, as far as is allowed, to make room for this many more. */
void os_allow_handles(size_t count);

/* Has this process killed when the thread that started it ends. */
void os_die_with_parent(void);

/* Replaces this process, looking argv[0] up in PATH. Returns only on failure, with the exit status
 * that a shell would give. */
int os_become(char *const *argv);

/* Runs one of our own programs, which reads all of `input` first, and appends what it prints. The
 * libraries that were forced on this process are not forced on it. Returns false if it could not be
 * started. Its exit status is not reported, since an application that reaps all children may take
 * that first. */
bool os_run_filter(char *const *argv, const struct span *input, size_t pieces,
                   struct buffer *output, struct buffer *errors);

/* Like os_write on a channel to another process, but raises no signal if that has died. */
bool os_send(os_handle channel, const void *data, size_t size);

/* A file in memory. */
os_handle os_memory_file(void);
/* Appends all of such a file to `out`, and closes it. */
void os_memory_file_take(os_handle handle, struct buffer *out);
