/* Modules. One of our fat binaries is loaded whole; PTX comes from the store a kernel at a time. */
#include "cuda/image.h"
#include "cuda/memory.h"

static void release_module(struct resource *resource)
{
    CUmodule module = (CUmodule)resource;
    /* Its kernels may be running, and the text of a failed assertion lies in its memory. */
    context_wait(resource->context, EVERY_STREAM);
    for (size_t i = 0; i < module->functions.capacity; i++)
        free((void *)module->functions.entries[i].value);
    free(module->functions.entries);
    vec_each (start, &module->published)
        allocation_forget(*start);
    free((void *)module->published.items);
    module_clear(&module->loaded);
    variables_destroy(&module->variables);
    if (module->store)
        store_module_close(module->store);
    free(module);
}

int module_load(CUcontext context, const void *address, bool copy, struct jit_options options,
                CUmodule *result)
{
    if (!result || !address)
        return CUDA_ERROR_INVALID_VALUE;
    struct diag diag = {0};
    struct image image = image_read(address);
    CUmodule module = xcalloc(1, sizeof *module);
    module->loaded.services = &context->services;
    resource_attach(&module->resource, context, release_module);
    int error =
        image.ours.size
            ? explain(module_add_fatbin(&module->loaded, "the program's fat binary", image.ours))
            : image_open(&image, copy, &diag, &module->store);
    free((void *)image.parts.items);
    jit_report(options, &diag);
    if (error)
        resource_destroy(module);
    else
        *result = module;
    return error;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, const int *keys,
                            void **values)
{
    CUcontext context;
    TRY(context_enter(&context));
    return module_load(context, image, true, (struct jit_options){count, keys, values}, module);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
    struct buffer file = {0};
    int error = image_read_file(path, &file);
    if (!error)
        error = cuModuleLoadData(module, file.data);
    buffer_free(&file);
    return error;
}

CUresult cuModuleUnload(CUmodule module)
{
    return module && module->in_library ? CUDA_ERROR_NOT_PERMITTED : resource_destroy(module);
}

CUresult cuModuleGetLoadingMode(int *mode)
{
    return ANSWER(mode, CU_MODULE_LAZY_LOADING);
}

static int create_variables(CUmodule module)
{
    if (module->variables.layout)
        return 0;
    int error = variables_create(&module->variables, &store_module_info(module->store)->data,
                                 module->resource.context->gpu);
    if (error)
        variables_destroy(&module->variables);
    return explain(error);
}

static int load_from_store(CUmodule module, size_t index, ptx2gcn_kernel **kernel)
{
    TRY(create_variables(module));
    struct diag diag = {0};
    struct buffer object = {0};
    const struct target *target = module->resource.context->gpu->target;
    const char *name = store_module_info(module->store)->kernels[index].name;
    int error = store_error(store_module_kernel(module->store, index, target, &diag, &object));
    jit_report((struct jit_options){0}, &diag);
    if (!error)
        error = explain(module_add_object(&module->loaded, name, buffer_span(&object),
                                          module->variables.address));
    if (!error) /* it is the only kernel of the newest object */
        *kernel = module->loaded.objects.items[module->loaded.objects.count - 1]->kernels;
    buffer_free(&object);
    return error;
}

static CUfunction create_function(CUmodule module, const ptx2gcn_kernel *kernel)
{
    int spare = DEFAULT_SHARED_BYTES - (int)kernel->usage->shared_bytes;
    CUfunction function = xcalloc(1, sizeof *function);
    *function =
        (struct CUfunc_st){HANDLE_FUNCTION, kernel, module, spare > 0 ? spare : 0, -1, NULL};
    return function;
}

static int find_function(CUmodule module, const char *name, CUfunction *result)
{
    ptx2gcn_kernel *kernel = NULL;
    ptrdiff_t index = module->store ? store_module_find(module->store, name) : 0;
    if (index < 0 || (!module->store && module_find_kernel(&module->loaded, name, &kernel)))
        return CUDA_ERROR_NOT_FOUND;
    uintptr_t *function =
        map_at(&module->functions,
               kernel ? kernel->info : &store_module_info(module->store)->kernels[index]);
    if (!*function) {
        if (!kernel)
            TRY(load_from_store(module, index, &kernel));
        *function = (uintptr_t)create_function(module, kernel);
    }
    *result = (CUfunction)*function;
    return 0;
}

static int lock_module(CUmodule module, const char *name)
{
    if (!module || !name)
        return module ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_HANDLE;
    TRY(context_bind(module->resource.context));
    os_lock(&module->lock);
    return 0;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    TRY(lock_module(module, function ? name : NULL));
    int error = find_function(module, name, function);
    os_unlock(&module->lock);
    return error;
}

static int find_variable(CUmodule module, const char *name, struct variable *found)
{
    if (!module->store)
        return module_find_variable(&module->loaded, name, found);
    TRY(create_variables(module));
    return variables_find(&module->variables, name, found) ? 0 : CUDA_ERROR_NOT_FOUND;
}

/* Once a program has a variable's address, it may ask what kind of memory that is. */
static void publish(CUmodule module, struct variable variable)
{
    struct allocation known;
    if (!variable.size || allocation_find(variable.address, &known))
        return;
    allocation_add(module->resource.context,
                   (struct allocation){.kind = variable.managed ? MEMORY_MANAGED : MEMORY_DEVICE,
                                       .in_module = true,
                                       .start = variable.address,
                                       .size = variable.size});
    vec_push(&module->published, variable.address);
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module, const char *name)
{
    struct variable found;
    TRY(lock_module(module, name));
    int error = find_variable(module, name, &found);
    if (!error)
        publish(module, found);
    os_unlock(&module->lock);
    if (!error && address)
        *address = (uintptr_t)found.address;
    if (!error && size)
        *size = found.size;
    return error;
}

/* Counts the kernels, and finds the name of the one with that index if there is one. */
static unsigned list_kernels(CUmodule module, unsigned index, const char **name)
{
    unsigned count = 0;
    for (size_t i = 0; i < (module->store ? 1 : module->loaded.objects.count); i++) {
        const struct module_info *info = module->store
                                             ? store_module_info(module->store)
                                             : &module->loaded.objects.items[i]->object.module;
        if (index - count < info->kernel_count)
            *name = info->kernels[index - count].name;
        count += info->kernel_count;
    }
    return count;
}

CUresult cuModuleGetFunctionCount(unsigned *count, CUmodule module)
{
    const char *name;
    return module ? ANSWER(count, list_kernels(module, 0, &name)) : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned count, CUmodule module)
{
    const char *name = NULL;
    if (!module)
        return CUDA_ERROR_INVALID_HANDLE;
    for (unsigned i = 0; i < count && i < list_kernels(module, i, &name); i++)
        TRY(cuModuleGetFunction(functions ? &functions[i] : NULL, module, name));
    return 0;
}
