/* Libraries and their kernels, in each context. */
#include "cuda/library.h"

#include "cuda/image.h"

#include <string.h>

static bool is_live(const struct binding *binding)
{
    return binding->handle && binding->id == binding->context->id;
}

/* The handle is NULL where there is none yet. */
static struct binding *bind(struct bindings *bindings, CUcontext context)
{
    vec_each (binding, bindings)
        if (binding->context == context) {
            if (!is_live(binding))
                *binding = (struct binding){context, context->id, NULL};
            return binding;
        }
    vec_push(bindings, (struct binding){context, context->id, NULL});
    return &bindings->items[bindings->count - 1];
}

static int publish_managed(CUlibrary library, CUmodule module)
{
    vec_each (symbol, &library->symbols) {
        CUdeviceptr address;
        if ((*symbol)->symbol_kind != SYMBOL_MANAGED)
            continue;
        vec_each (other, &library->modules)
            if (is_live(other))
                return LACKS("using a __managed__ variable on two devices");
        TRY(cuModuleGetGlobal_v2(&address, NULL, module, (*symbol)->name));
        *(void **)(*symbol)->host = as_pointer(address);
    }
    return 0;
}

/* With the lock held. */
static int find_module(CUlibrary library, CUcontext context, CUmodule *module)
{
    struct binding *binding = bind(&library->modules, context);
    if ((*module = binding->handle))
        return 0;
    TRY(context_bind(context));
    TRY(module_load(context, library->image, false, (struct jit_options){0}, module));
    (*module)->in_library = true;
    int error = publish_managed(library, *module);
    if (error)
        resource_destroy(*module);
    else
        binding->handle = *module;
    return error;
}

int library_module(CUlibrary library, CUcontext context, CUmodule *module)
{
    if (!library)
        return CUDA_ERROR_INVALID_HANDLE;
    os_lock(&library->lock);
    int error = find_module(library, context, module);
    os_unlock(&library->lock);
    return error;
}

/* With the lock held. */
static int find_function(CUkernel kernel, CUcontext context, CUfunction *function)
{
    CUmodule module;
    struct binding *binding = bind(&kernel->functions, context);
    if ((*function = binding->handle))
        return 0;
    TRY(find_module(kernel->library, context, &module));
    TRY(cuModuleGetFunction(function, module, kernel->name));
    (*function)->host_symbol = kernel->host;
    binding->handle = *function;
    return 0;
}

int function_resolve(CUfunction *function, CUcontext context)
{
    if (!*function)
        return CUDA_ERROR_INVALID_HANDLE;
    if (handle_kind(*function) == HANDLE_FUNCTION)
        return 0;
    CUkernel kernel = (CUkernel)*function;
    os_lock(&kernel->library->lock);
    int error = find_function(kernel, context, function);
    os_unlock(&kernel->library->lock);
    return error;
}

/* Options follow, which are for NVIDIA's assembler and loader. */
CUresult cuLibraryLoadData(CUlibrary *library, const void *image)
{
    return ANSWER(image ? library : NULL, registry_add(image_copy(image), false));
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path)
{
    struct buffer file = {0};
    int error = image_read_file(path, &file);
    if (!error)
        error = cuLibraryLoadData(library, file.data);
    buffer_free(&file);
    return error;
}

CUresult cuLibraryUnload(CUlibrary library)
{
    if (!library)
        return CUDA_ERROR_INVALID_HANDLE;
    /* The process is exiting, and freeing thousands of kernels would only delay that. */
    if (hip.gone)
        return 0;
    registry_remove(library);
    vec_each (module, &library->modules)
        if (is_live(module))
            resource_destroy(module->handle);
    vec_each (symbol, &library->symbols) {
        if ((*symbol)->host == *symbol)
            free((char *)(*symbol)->name);
        free((*symbol)->functions.items);
        free(*symbol);
    }
    if (!library->registered)
        free((void *)library->image);
    free(library->modules.items);
    free((void *)library->symbols.items);
    free(library);
    return 0;
}

static int find_kernel(CUlibrary library, CUcontext context, const char *name, CUkernel *kernel)
{
    vec_each (symbol, &library->symbols)
        if (!strcmp((*symbol)->name, name))
            return ANSWER(kernel, *symbol);
    CUmodule module;
    CUfunction function;
    TRY(find_module(library, context, &module));
    TRY(cuModuleGetFunction(&function, module, name));
    *kernel = registry_add_symbol(library, SYMBOL_KERNEL, NULL, xformat("%s", name));
    return 0;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    CUcontext context;
    if (!kernel || !library || !name)
        return CUDA_ERROR_INVALID_VALUE;
    TRY(context_for_device(ptx2gcn_cuda_device(), &context));
    os_lock(&library->lock);
    int error = find_kernel(library, context, name, kernel);
    os_unlock(&library->lock);
    return error;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    CUcontext context;
    TRY(context_enter(&context));
    return module ? library_module(library, context, module) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
    CUmodule module;
    TRY(cuLibraryGetModule(&module, library));
    return cuModuleGetGlobal_v2(address, size, module, name);
}

CUresult cuLibraryGetKernelCount(unsigned *count, CUlibrary library)
{
    CUcontext context;
    CUmodule module;
    TRY(context_for_device(ptx2gcn_cuda_device(), &context));
    TRY(library_module(library, context, &module));
    return cuModuleGetFunctionCount(count, module);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    CUcontext context;
    TRY(context_enter(&context));
    TRY(ANSWER(function, (CUfunction)kernel));
    return function_resolve(function, context);
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
    return kernel ? ANSWER(name, kernel->name) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel)
{
    return kernel ? ANSWER(library, kernel->library) : CUDA_ERROR_INVALID_HANDLE;
}

static int function_on(CUdevice device, CUkernel kernel, CUfunction *function)
{
    CUcontext context;
    TRY(context_for_device(device, &context));
    *function = (CUfunction)kernel;
    return function_resolve(function, context);
}

CUresult cuKernelGetAttribute(int *value, int attribute, CUkernel kernel, CUdevice device)
{
    CUfunction function;
    TRY(function_on(device, kernel, &function));
    return cuFuncGetAttribute(value, attribute, function);
}

CUresult cuKernelSetAttribute(int attribute, int value, CUkernel kernel, CUdevice device)
{
    CUfunction function;
    TRY(function_on(device, kernel, &function));
    return cuFuncSetAttribute(function, attribute, value);
}
