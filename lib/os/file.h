/* Reading files. Throughout lib/os, a call that fails leaves its reason in errno. */
#pragma once

#include "support/buffer.h"

typedef int os_handle;
enum { OS_NO_HANDLE = -1, OS_STDIN, OS_STDOUT, OS_STDERR };

/* Why this thread's last call failed. */
const char *os_error(void);

enum os_kind { OS_FILE, OS_FOLDER, OS_OTHER };

struct os_status {
    enum os_kind kind;
    uint64_t size;
    int64_t modified;
    uint64_t identity[2]; /* equal for all names of one file */
    bool others_write;    /* users besides the owner may change it */
};

/* Follows links. */
bool os_status(const char *path, struct os_status *status);
bool os_can_read(const char *path);
bool os_can_write(const char *path);
bool os_is_terminal(os_handle handle);
/* In columns; 0 if unknown. */
unsigned os_terminal_width(os_handle handle);

/* Maps a regular file read-only. */
bool os_map(const char *path, struct span *bytes);
bool os_map_handle(os_handle handle, struct span *bytes);
void os_unmap(struct span bytes);
/* Takes a mapped file out of the resident set. It stays readable. */
void os_map_evict(struct span bytes);

/* For reading. */
os_handle os_open(const char *path);

/* These append to `out` until the end, and fail with EFBIG once past `limit` bytes. */
bool os_read_file(const char *path, size_t limit, struct buffer *out);
bool os_read_rest(os_handle handle, size_t limit, struct buffer *out);

/* Reads up to `*size` bytes of a regular file, and sets that to how many there were. */
bool os_read_start(const char *path, void *data, size_t *size);

/* These transfer all of `size`, or fail. */
bool os_read(os_handle handle, void *data, size_t size);
bool os_write(os_handle handle, const void *data, size_t size);

void os_close(os_handle handle);
