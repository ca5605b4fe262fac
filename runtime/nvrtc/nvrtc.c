#include "nvrtc/nvrtc.h"

#include "os/library.h"
#include "os/lock.h"
#include "os/request.h"
#include "support/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { NVRTC_ERROR_INTERNAL_ERROR = 11 };

/* The loader's auditor puts its own in the place of this. */
EXPORT const struct os_request nvrtcOriginalRequest = {0};

static void *real;

static void open_real(void)
{
    void *self = os_library_find(os_library_path(&real));
    const struct os_request *request = os_library_symbol(self, OS_REQUEST_SYMBOL);
    if (!request->name[0])
        fputs("ptx2gcn: error: the NVRTC wrapper works only under `ptx2gcn run`\n", stderr);
    else if (!(real = os_request_open(request, self)))
        fprintf(stderr,
                "ptx2gcn: error: the program compiles CUDA at run time, for which it needs "
                "NVIDIA's %s, and that cannot be loaded. Install NVRTC, or add its folder to "
                "LD_LIBRARY_PATH\n",
                request->name);
}

static void *find_real(const char *name)
{
    static struct os_once opened;
    os_once(&opened, open_real);
    void *function = real ? os_library_symbol(real, name) : NULL;
    if (real && !function)
        fprintf(stderr, "ptx2gcn: error: the program's NVRTC has no %s\n", name);
    return function;
}

static intptr_t fail(intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f)
{
    (void)a, (void)b, (void)c, (void)d, (void)e, (void)f;
    return NVRTC_ERROR_INTERNAL_ERROR;
}

nvrtc_function *nvrtc_real(const char *name)
{
    nvrtc_function *function = find_real(name);
    return function ? function : fail;
}

EXPORT const char *nvrtcGetErrorString(int result)
{
    const char *(*function)(int) = find_real(__func__);
    return function ? function(result) : "NVRTC cannot be loaded";
}

/* Turns the sm_NN of an architecture option into compute_NN. The value may be the next option. */
static char *without_machine_code(const char *option)
{
    const char *value = strstr(option, "sm_");
    bool architecture =
        value == option || !strncmp(option, "-arch", 5) || !strncmp(option, "--gpu-arch", 10);
    return value && architecture
               ? xformat("%.*scompute_%s", (int)(value - option), option, value + strlen("sm_"))
               : xformat("%s", option);
}

EXPORT int nvrtcCompileProgram(void *program, int count, const char *const *options)
{
    int (*compile)(void *, int, const char *const *) = find_real(__func__);
    if (!compile)
        return NVRTC_ERROR_INTERNAL_ERROR;
    if (count <= 0 || !options)
        return compile(program, count, options);
    char **changed = (char **)xcalloc(count, sizeof *changed);
    for (int i = 0; i < count; i++)
        changed[i] = options[i] ? without_machine_code(options[i]) : NULL;
    int result = compile(program, count, (const char *const *)changed);
    for (int i = 0; i < count; i++)
        free(changed[i]);
    free((void *)changed);
    return result;
}
