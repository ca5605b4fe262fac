/* Reading and writing the store's entries. An entry is its contents and then a seal: a hash of
 * those and of its name, so that neither damage nor a file under the wrong name goes unnoticed.
 * Entries appear atomically and equal names mean equal contents, so processes need no locks. */
#pragma once

#include "store/name.h"
#include "support/buffer.h"

#define STORE_VARIABLE "PTX2GCN_STORE"
#define NO_COMPILE_VARIABLE "PTX2GCN_NO_COMPILE"

/* Where the store is, whether or not it exists yet. The caller frees it. */
char *store_folder(void);
char *entry_path(const char *store, const struct entry_name *name);

struct key entry_seal(const struct entry_name *name, struct span contents);
/* Shortens `entry` to its contents if the seal is right. */
bool entry_unseal(const struct entry_name *name, struct span *entry);

enum entry_state { ENTRY_SOUND, ENTRY_MISSING, ENTRY_DAMAGED };

/* Appends a sound entry's contents to `contents`, unless that is NULL. */
enum entry_state entry_read(const char *store, const struct entry_name *name,
                            struct buffer *contents);
/* A sound entry of that name is only touched. On failure, os_error() tells why. */
bool entry_write(const char *store, const struct entry_name *name, struct span contents);
/* Writes an entry in any case. */
bool entry_write_pieces(const char *store, const struct entry_name *name, const struct span *pieces,
                        size_t count);
void entry_remove(const char *store, const struct entry_name *name);
/* Marks an entry as new. False if it is not there. */
bool entry_touch(const char *store, const struct entry_name *name);
