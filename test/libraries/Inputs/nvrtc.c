/* With LIBRARY, a mock of NVRTC whose PTX is the options that it got. Otherwise a program that asks
 * the library named by its first argument for machine code. */
#include <dlfcn.h>
#include <stdio.h>

#ifdef LIBRARY
static char text[256];

int nvrtcCompileProgram(void *program, int count, char **options)
{
    for (int i = 0, length = 0; i < count; i++)
        length += snprintf(text + length, sizeof text - length, " %s", options[i]);
    return program != NULL;
}

int nvrtcGetPTX(void *program, char *ptx)
{
    sprintf(ptx, "PTX from %s:%s", LIBRARY, text);
    return program != NULL;
}
#else
int main(int argc, char **argv)
{
    void *library = dlopen(argv[1], RTLD_NOW);
    int (*compile)(void *, int, char **) = dlsym(library, "nvrtcCompileProgram");
    int (*get_cubin)(void *, char *) = dlsym(library, "nvrtcGetCUBIN");
    char code[512];
    return compile(NULL, argc - 2, argv + 2) || get_cubin(NULL, code) || puts(code) < 0;
}
#endif
