#include "os/request.h"

#include "os/library.h"
#include "support/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

/* The loader knows the wrapper by the requested name, so the original needs another spelling. */
static void *open_other(const char *folder, const char *name, void *wrapper)
{
    char *path = xformat("%s/./%s", folder, name);
    void *library = os_library_open(path);
    free(path);
    return library == wrapper ? NULL : library;
}

static void *open_path(const char *path, void *wrapper)
{
    const char *slash = strrchr(path, '/');
    char *folder = xformat("%.*s", (int)(slash - path), path);
    void *library = open_other(folder, slash + 1, wrapper);
    free(folder);
    return library;
}

static void *search_folders(const struct os_request *request, void *wrapper)
{
    Dl_serinfo size;
    if (dlinfo(request->requester, RTLD_DI_SERINFOSIZE, &size))
        return NULL;
    Dl_serinfo *folders = xcalloc(1, size.dls_size);
    *folders = size;
    void *library = NULL;
    if (!dlinfo(request->requester, RTLD_DI_SERINFO, folders))
        for (unsigned i = 0; !library && i < folders->dls_cnt; i++)
            library = open_other(folders->dls_serpath[i].dls_name, request->name, wrapper);
    free(folders);
    return library;
}

/* Only the loader reads ld.so.cache, and only for a name that the namespace does not have yet. */
static void *search_cache(const char *name, void *wrapper)
{
    struct link_map *map;
    void *probe = dlmopen(LM_ID_NEWLM, name, RTLD_LAZY), *library = NULL;
    if (!probe)
        return NULL;
    if (!dlinfo(probe, RTLD_DI_LINKMAP, (void *)&map))
        library = open_path(map->l_name, wrapper);
    dlclose(probe);
    return library;
}

void *os_request_open(const struct os_request *request, void *wrapper)
{
    if (strchr(request->name, '/'))
        return open_path(request->name, wrapper);
    void *library = search_folders(request, wrapper);
    return library ? library : search_cache(request->name, wrapper);
}
