/* Paths and folders. Returned strings are the caller's to free. */
#pragma once

#include "os/file.h"

/* Absolute and without links; NULL if the file does not exist. */
char *os_real_path(const char *path);
/* The file need not exist. */
char *os_absolute_path(const char *path);
char *os_parent_folder(const char *path);
/* The last component, as a pointer into `path`. */
const char *os_file_name(const char *path);
/* Where this user's programs keep caches; NULL if the user has no home. */
char *os_cache_folder(void);
char *os_executable_path(void);

/* Creates a folder and any missing parents. */
bool os_make_folders(const char *path, bool private);
/* Removes a file, a link or an empty folder. */
bool os_remove(const char *path);
/* Sets a file's modification time to now. */
bool os_touch(const char *path);
/* Bytes that this user may still write on the file system that holds `path`. */
bool os_free_space(const char *path, uint64_t *bytes);

/* The names in a folder, sorted and followed by NULL. Returns NULL on failure. */
char **os_list_folder(const char *path);
void os_free_list(char **names);

/* `status` is NULL for what cannot be read, with the reason in errno. */
typedef void os_visitor(void *context, const char *path, const struct os_status *status);

/* Visits `path` and all below it in the order of their names, each folder after its contents. With
 * `follow_links` it still visits everything only once, and leaves out links that lead nowhere;
 * without, it leaves out all links below `path`. */
void os_walk(const char *path, bool follow_links, os_visitor *visit, void *context);
