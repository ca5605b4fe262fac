#include "os/library.h"

#include <dlfcn.h>
#include <stddef.h>

void *os_library_open(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL);
}

void *os_library_find(const char *name)
{
    return dlopen(name, RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
}

void *os_library_symbol(void *library, const char *name)
{
    return dlsym(library, name);
}

const char *os_library_error(void)
{
    const char *error = dlerror();
    return error ? error : "not found";
}

const char *os_library_path(const void *address)
{
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fname : NULL;
}
