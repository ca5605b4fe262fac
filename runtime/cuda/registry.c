/* The libraries of the process, and the host addresses by which the runtime API names their
 * symbols. Programs register tens of thousands of kernels as they start, so that only appends to
 * lists. */
#include "cuda/adapt.h"
#include "cuda/image.h"
#include "cuda/library.h"

#include <stdio.h>

enum { DEFAULT_CAPABILITY = 86, LOWEST_CAPABILITY = 30, HIGHEST_CAPABILITY = 255 };

_Atomic uint64_t registry_removals;

static struct os_lock lock;
static VEC(CUlibrary) libraries;
static struct map hosts;      /* from a host address to its CUkernel */
static bool hosts_current;    /* it is built anew on the first look-up after a change */
static atomic_int capability; /* 0 after a change */

CUlibrary registry_add(const void *image, bool registered)
{
    CUlibrary library = xcalloc(1, sizeof *library);
    library->image = image;
    library->registered = registered;
    library->architecture = registered ? -1 : 0;
    os_lock(&lock);
    vec_push(&libraries, library);
    os_unlock(&lock);
    return library;
}

CUkernel registry_add_symbol(CUlibrary library, enum symbol_kind kind, const void *host,
                             const char *name)
{
    CUkernel symbol = xcalloc(1, sizeof *symbol);
    *symbol = (struct CUkern_st){HANDLE_KERNEL, kind, library, name, host ? host : symbol, {0}};
    os_lock(&lock);
    vec_push(&library->symbols, symbol);
    if (host) {
        capability = 0;
        hosts_current = false;
    }
    os_unlock(&lock);
    return symbol;
}

void registry_remove(CUlibrary library)
{
    os_lock(&lock);
    for (size_t i = libraries.count; i--;)
        if (libraries.items[i] == library) {
            memmove((void *)&libraries.items[i], (void *)&libraries.items[i + 1],
                    (--libraries.count - i) * sizeof(CUlibrary));
            break;
        }
    hosts_current = hosts_current && !library->registered;
    registry_removals++;
    os_unlock(&lock);
}

CUlibrary ptx2gcn_cuda_register(const void *image)
{
    adapt_llama();
    adapt_pytorch();
    return registry_add(image, true);
}

void ptx2gcn_cuda_register_symbol(CUlibrary library, enum symbol_kind kind, const void *host,
                                  const char *name)
{
    os_lock(&library->lock);
    registry_add_symbol(library, kind, host, name);
    os_unlock(&library->lock);
}

/* A template's kernel may be in several libraries; the first serves. */
static void map_hosts(void)
{
    free(hosts.entries);
    hosts = (struct map){0};
    vec_each (library, &libraries)
        vec_each (symbol, &(*library)->symbols) {
            if (!(*library)->registered)
                break;
            uintptr_t *slot = map_at(&hosts, (*symbol)->host);
            *slot = *slot ?: (uintptr_t)*symbol;
        }
    hosts_current = true;
}

static CUkernel find_symbol(const void *host)
{
    os_lock(&lock);
    if (!hosts_current)
        map_hosts();
    CUkernel symbol = host ? (CUkernel)*map_at(&hosts, host) : NULL;
    os_unlock(&lock);
    return symbol;
}

/* Host code has only the managed address of a managed variable. */
static CUkernel find_managed(const void *address)
{
    CUkernel found = NULL;
    os_lock(&lock);
    vec_each (library, &libraries)
        vec_each (symbol, &(*library)->symbols)
            if ((*symbol)->symbol_kind == SYMBOL_MANAGED && address &&
                *(void *const *)(*symbol)->host == address)
                found = *symbol;
    os_unlock(&lock);
    return found;
}

CUfunction ptx2gcn_cuda_find_kernel(const void *host)
{
    CUkernel symbol = find_symbol(host);
    if (symbol)
        return symbol->symbol_kind == SYMBOL_KERNEL ? (CUfunction)symbol : NULL;
    bool handle =
        host && (handle_kind(host) == HANDLE_KERNEL || handle_kind(host) == HANDLE_FUNCTION);
    return handle ? (CUfunction)host : NULL;
}

CUresult ptx2gcn_cuda_find_variable(const void *host, CUdeviceptr *address, size_t *size)
{
    CUkernel symbol = find_symbol(host) ?: find_managed(host);
    return symbol ? cuLibraryGetGlobal(address, size, symbol->library, symbol->name)
                  : CUDA_ERROR_NOT_FOUND;
}

const void *ptx2gcn_cuda_host_symbol(CUfunction function)
{
    return function->host_symbol;
}

/* "8.6" */
static int chosen_capability(void)
{
    const char *text = getenv("PTX2GCN_COMPUTE_CAPABILITY");
    if (!text || !*text)
        return 0;
    char *end;
    long major = strtol(text, &end, 10);
    if (major >= LOWEST_CAPABILITY / 10 && major < HIGHEST_CAPABILITY / 10 && end[0] == '.' &&
        end[1] >= '0' && end[1] <= '9' && !end[2])
        return (int)major * 10 + end[1] - '0';
    fprintf(
        stderr,
        "ptx2gcn: warning: ignoring PTX2GCN_COMPUTE_CAPABILITY=%s, which is not of the form 8.6\n",
        text);
    return 0;
}

/* Host code picks kernels by the capability, and the kernels for other architectures than the PTX's
 * are empty. Where libraries differ, most of the kernels decide. */
static int commonest_architecture(void)
{
    size_t kernels[HIGHEST_CAPABILITY + 1] = {0};
    vec_each (each, &libraries) {
        CUlibrary library = *each;
        if (library->architecture < 0)
            library->architecture = image_architecture(library->image);
        if (library->architecture <= HIGHEST_CAPABILITY)
            kernels[library->architecture] += library->symbols.count;
    }
    int best = DEFAULT_CAPABILITY;
    for (int sm = LOWEST_CAPABILITY; sm <= HIGHEST_CAPABILITY; sm++)
        if (kernels[sm] && kernels[sm] >= kernels[best])
            best = sm;
    return best;
}

int registry_compute_capability(void)
{
    int known = capability;
    if (known)
        return known;
    os_lock(&lock);
    known = chosen_capability();
    capability = known = known ? known : commonest_architecture();
    os_unlock(&lock);
    return known;
}
