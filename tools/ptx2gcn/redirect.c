/* An audit library for glibc's loader (see rtld-audit(7)) that answers every request for one of
 * NVIDIA's libraries with ours. LD_LIBRARY_PATH would lose to DT_RPATH and to a full path, and
 * LD_PRELOAD would load every version of every library into every child process. */
#include "redirect.h"

#include "os/request.h"

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#define EXPORT __attribute__((visibility("default")))

/* NUL-terminated paths, then an empty one. A copy, since programs overwrite their environment. */
static char replacements[REDIRECT_MAX_BYTES + 1];

/* The first request that was answered with the wrapper. */
static struct os_request wrapped;

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return *prefix ? NULL : text;
}

static const char *end_of(const char *text)
{
    while (*text)
        text++;
    return text;
}

static const char *file_name(const char *path)
{
    const char *name = end_of(path);
    while (name > path && name[-1] != '/')
        name--;
    return name;
}

__attribute__((constructor)) static void read_variable(int argc, char **argv, char **environment)
{
    (void)argc;
    (void)argv;
    const char *value = NULL;
    for (; !value && *environment; environment++)
        value = after(*environment, REDIRECT_VARIABLE "=");
    for (size_t i = 0; value && value[i] && i < REDIRECT_MAX_BYTES; i++)
        replacements[i] = value[i] == ':' ? '\0' : value[i];
}

static const char *skip_hash(const char *text)
{
    const char *end = text + (*text == '-');
    while (end > text && ((*end >= '0' && *end <= '9') || (*end >= 'a' && *end <= 'f')))
        end++;
    return end;
}

/* "libcudart.so.12" also stands for "libcudart.so.12.9.79", and for "libcudart-9335f6a2.so.12", as
 * Python's wheels rename it. */
static bool stands_for(const char *ours, const char *wanted)
{
    while (*ours && *ours != '.' && *ours == *wanted)
        ours++, wanted++;
    const char *rest = *ours == '.' ? after(skip_hash(wanted), ours) : NULL;
    bool versioned = after(ours, ".so.");
    return rest && (!*rest || (versioned && *rest == '.'));
}

/* A wrapper around one of NVIDIA's libraries has to be able to open the original. */
static bool is_ours(const struct link_map *library)
{
    for (const char *path = replacements; *path; path = end_of(path) + 1)
        if (after(library->l_name, path))
            return true;
    return false;
}

static const char *answer(const char *path, const char *name, void *requester)
{
    if (!wrapped.requester && after(file_name(path), OS_REQUEST_WRAPPER)) {
        wrapped.requester = requester;
        for (size_t i = 0; name[i] && i < sizeof wrapped.name - 1; i++)
            wrapped.name[i] = name[i];
    }
    return path;
}

EXPORT unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT char *la_objsearch(const char *name, uintptr_t *requester, unsigned stage)
{
    if (stage != LA_SER_ORIG || is_ours((const struct link_map *)*requester))
        return (char *)name;
    for (const char *path = replacements; *path; path = end_of(path) + 1)
        if (stands_for(file_name(path), file_name(name)))
            return (char *)answer(path, name, (void *)*requester);
    return (char *)name;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT unsigned la_objopen(struct link_map *library, Lmid_t space, uintptr_t *cookie)
{
    (void)space, (void)cookie;
    bool wrapper = is_ours(library) && after(file_name(library->l_name), OS_REQUEST_WRAPPER);
    return wrapper ? LA_FLG_BINDFROM | LA_FLG_BINDTO : 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
EXPORT uintptr_t la_symbind64(Elf64_Sym *symbol, unsigned index, uintptr_t *from, uintptr_t *to,
                              unsigned *flags, const char *name)
{
    (void)index, (void)from, (void)to, (void)flags;
    return after(name, OS_REQUEST_SYMBOL) ? (uintptr_t)&wrapped : symbol->st_value;
}
