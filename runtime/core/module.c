#include "core/module.h"

#include "support/buffer.h"

#include <string.h>

static void unload(struct loaded_object *loaded)
{
    if (loaded->hip_module && !hip.gone)
        hip.ModuleUnload(loaded->hip_module);
    variables_destroy(&loaded->variables);
    code_object_close(&loaded->object);
    free(loaded->kernels);
    free(loaded);
}

static int hand_to_hip(struct loaded_object *loaded, struct service_host *services, void *data)
{
    const struct code_object *object = &loaded->object;
    struct imports imports = {.data = (uintptr_t)data};
    unsigned needs = 0;
    for (size_t i = 0; i < object->module.kernel_count; i++)
        needs |= object->usage[i].needs;
    if (needs & ~NEED_DATA)
        TRY(services_address(services, &imports.services));

    uint8_t *copy = xrealloc(NULL, object->image.size);
    code_object_instantiate(object, services->gpu->target, &imports, copy);
    int error = HIP(ModuleLoadData, &loaded->hip_module, copy);
    free(copy);
    return error;
}

static int find_kernels(struct loaded_object *loaded, struct service_host *services)
{
    const struct module_info *module = &loaded->object.module;
    loaded->kernels = xcalloc(module->kernel_count, sizeof *loaded->kernels);
    for (size_t i = 0; i < module->kernel_count; i++) {
        ptx2gcn_kernel *kernel = &loaded->kernels[i];
        *kernel = (ptx2gcn_kernel){.info = &module->kernels[i],
                                   .usage = &loaded->object.usage[i],
                                   .module = module,
                                   .services = services};
        if (kernel->usage->compiled)
            TRY(HIP(ModuleGetFunction, &kernel->function, loaded->hip_module, kernel->info->name));
    }
    return 0;
}

static int load(struct loaded_object *loaded, struct service_host *services, void *data)
{
    const struct module_info *module = &loaded->object.module;
    struct variables *variables = &loaded->variables;
    bool has_data = loaded->object.has_data;
    /* The block inside an object is out of the host's reach. */
    if (has_data && (!module->kernel_count || variables_managed(&module->data))) {
        TRY(variables_create(variables, &module->data, services->gpu));
        data = variables->address;
    }
    if (!module->kernel_count)
        return 0;
    TRY(hand_to_hip(loaded, services, data));
    if (has_data && !variables->layout && module->data.size) {
        size_t size;
        variables->layout = &module->data;
        TRY(HIP(ModuleGetGlobal, (void **)&variables->address, &size, loaded->hip_module,
                DATA_SYMBOL));
    }
    return find_kernels(loaded, services);
}

int module_add_object(ptx2gcn_module *module, const char *name, struct span image, void *data)
{
    struct loaded_object *loaded = xcalloc(1, sizeof *loaded + image.size);
    memcpy(loaded->image, image.data, image.size);
    const char *problem =
        code_object_open(&loaded->object, (struct span){loaded->image, image.size});
    if (problem) {
        free(loaded);
        return error_set(PTX2GCN_ERROR_INVALID_IMAGE, "%s: %s", name, problem);
    }
    int error = load(loaded, module->services, data);
    if (error)
        unload(loaded);
    else
        vec_push(&module->objects, loaded);
    return error;
}

int module_add_best(ptx2gcn_module *module, const char *name, const struct fatbin_module *choice)
{
    const struct gpu *gpu = module->services->gpu;
    TRY(gpu_check_supported(gpu));
    const struct fatbin_entry *best = fatbin_best(choice, gpu->target);
    if (best)
        return module_add_object(module, name, best->image, NULL);

    struct buffer held = {0};
    for (size_t i = 0; i < choice->entry_count; i++)
        buffer_printf(&held, "%s%s", i ? ", " : "", choice->entries[i].target->name);
    error_set(
        PTX2GCN_ERROR_NO_CODE_FOR_GPU,
        "%s has no code for %s (%s): it holds %s. Compile it with `ptx2gcn -t %s` or `-t all`",
        name, gpu->info.name, gpu->info.processor, held.size ? (char *)held.data : "nothing",
        gpu->info.processor);
    buffer_free(&held);
    return PTX2GCN_ERROR_NO_CODE_FOR_GPU;
}

int module_add_fatbin(ptx2gcn_module *module, const char *name, struct span file)
{
    struct fatbin_reader reader = {.file = file};
    struct fatbin_module choice;
    while (fatbin_next(&reader, &choice))
        ;
    if (reader.error)
        return error_set(PTX2GCN_ERROR_INVALID_IMAGE, "%s: %s", name, reader.error);
    for (reader = (struct fatbin_reader){.file = file}; fatbin_next(&reader, &choice);)
        TRY(module_add_best(module, name, &choice));
    return 0;
}

void module_clear(ptx2gcn_module *module)
{
    vec_each (loaded, &module->objects)
        unload(*loaded);
    free(module->objects.items);
    *module = (ptx2gcn_module){.services = module->services};
}

int module_find_kernel(const ptx2gcn_module *module, const char *name, ptx2gcn_kernel **kernel)
{
    vec_each (loaded, &module->objects) {
        ptrdiff_t index = code_object_find(&(*loaded)->object, name);
        if (index >= 0 && (*loaded)->kernels[index].function) {
            *kernel = &(*loaded)->kernels[index];
            return 0;
        }
    }
    return error_set(PTX2GCN_ERROR_NOT_FOUND,
                     "the module has no kernel named %s; `ptx2gcn inspect` lists its kernels",
                     name);
}

int module_find_variable(const ptx2gcn_module *module, const char *name, struct variable *found)
{
    vec_each (loaded, &module->objects)
        if (variables_find(&(*loaded)->variables, name, found))
            return 0;
    return error_set(PTX2GCN_ERROR_NOT_FOUND, "the module has no variable named %s", name);
}
