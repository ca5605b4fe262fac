#include "describe.h"

#include "format/code_object.h"
#include "ptx/ptx.h"

#include <iconv.h>
#include <stdio.h>
#include <string.h>

cJSON *describe_text(const char *text)
{
    size_t left = strlen(text), room = left;
    char *valid = xcalloc(left + 1, 1), *in = (char *)text, *out = valid;
    iconv_t check = iconv_open("UTF-8", "UTF-8");
    for (; iconv(check, &in, &left, &out, &room) == (size_t)-1; in++, left--, room--)
        *out++ = '?';
    iconv_close(check);
    cJSON *string = cJSON_CreateString(valid);
    free(valid);
    return string;
}

static void add_number(cJSON *object, const char *key, uint64_t value)
{
    /* cJSON formats a number as a double and parses it back, which would take most of our time. */
    char digits[24];
    snprintf(digits, sizeof digits, "%llu", (unsigned long long)value);
    cJSON_AddItemToObjectCS(object, key, cJSON_CreateRaw(digits));
}

static cJSON *add_named(cJSON *array, const char *name)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    cJSON_AddStringToObject(object, "name", name);
    return object;
}

static void add_kernel(cJSON *kernels, const struct kernel_info *info)
{
    cJSON *kernel = add_named(kernels, info->name);
    cJSON *params = cJSON_AddArrayToObject(kernel, "parameters");
    for (size_t i = 0; i < info->param_count; i++) {
        cJSON *param = cJSON_CreateObject();
        cJSON_AddItemToArray(params, param);
        cJSON_AddStringToObject(param, "type", info->params[i].type);
        add_number(param, "offset", info->params[i].offset);
        add_number(param, "size", info->params[i].size);
    }
    add_number(kernel, "max_threads", info->max_threads);
    if (info->required_block[0])
        cJSON_AddItemToObject(kernel, "required_block",
                              cJSON_CreateIntArray((const int *)info->required_block, 3));
    cJSON_AddObjectToObject(kernel, "targets");
}

static void add_interface(cJSON *module, const struct module_info *info)
{
    static const char *const KINDS[] = {
        [VARIABLE_GLOBAL] = "global", [VARIABLE_CONST] = "const", [VARIABLE_MANAGED] = "managed"};
    char version[24];
    snprintf(version, sizeof version, "%u.%u", info->isa_version / 10, info->isa_version % 10);
    cJSON_AddStringToObject(module, "ptx_version", version);
    add_number(module, "sm", info->sm);
    cJSON *variables = cJSON_AddArrayToObject(module, "variables");
    for (size_t i = 0; i < info->data.variable_count; i++) {
        cJSON *variable = add_named(variables, info->data.variables[i].name);
        cJSON_AddStringToObject(variable, "kind", KINDS[info->data.variables[i].kind]);
        add_number(variable, "size", info->data.variables[i].size);
    }
    cJSON *kernels = cJSON_AddArrayToObject(module, "kernels");
    for (size_t i = 0; i < info->kernel_count; i++)
        add_kernel(kernels, &info->kernels[i]);
}

static void add_usage(cJSON *kernel, const struct target *target, const struct kernel_usage *usage)
{
    cJSON *object = cJSON_AddObjectToObject(cJSON_GetObjectItem(kernel, "targets"), target->name);
    add_number(object, "vgprs", usage->vgprs);
    add_number(object, "sgprs", usage->sgprs);
    add_number(object, "agprs", usage->agprs);
    add_number(object, "vgpr_spills", usage->vgpr_spills);
    add_number(object, "sgpr_spills", usage->sgpr_spills);
    add_number(object, "shared_bytes", usage->shared_bytes);
    add_number(object, "scratch_bytes", usage->scratch_bytes);
    add_number(object, "code_bytes", usage->code_bytes);
    cJSON_AddBoolToObject(object, "dynamic_stack", usage->dynamic_stack != 0);
}

static void add_object(cJSON *module, const struct code_object *object)
{
    if (!cJSON_HasObjectItem(module, "kernels"))
        add_interface(module, &object->module);
    cJSON *kernel, *kernels = cJSON_GetObjectItem(module, "kernels");
    cJSON_ArrayForEach(kernel, kernels)
    {
        ptrdiff_t i = code_object_find(object, cJSON_GetObjectItem(kernel, "name")->valuestring);
        if (i >= 0 && object->usage[i].compiled)
            add_usage(kernel, object->target, &object->usage[i]);
    }
}

static cJSON *new_module(const char *name)
{
    cJSON *module = cJSON_CreateObject();
    cJSON_AddItemToObject(module, "name", describe_text(name));
    cJSON_AddArrayToObject(module, "targets");
    return module;
}

cJSON *describe_compiled(const struct fatbin_module *module, const char *file, struct diag *diag)
{
    cJSON *result = new_module(*module->name ? module->name : file);
    for (size_t i = 0; i < module->entry_count; i++) {
        const char *target = module->entries[i].target->name;
        struct code_object object;
        const char *error = code_object_open(&object, module->entries[i].image);
        if (error) {
            diag_error(diag, file, "%s (%s)", error, target);
            cJSON_Delete(result);
            return NULL;
        }
        cJSON_AddItemToArray(cJSON_GetObjectItem(result, "targets"), cJSON_CreateString(target));
        add_object(result, &object);
        code_object_close(&object);
    }
    return result;
}

cJSON *describe_ptx(const struct scan_module *module, const char *name, struct buffer *text,
                    struct diag *diag)
{
    if (!scan_text(&module->ptx, name, text, diag))
        return NULL;
    struct source source = {.name = name, .text = (const char *)text->data, .size = text->size};
    struct ptx_module *parsed = ptx_parse(&source, 1, diag);
    cJSON *result = NULL;
    if (parsed) {
        result = new_module(name);
        add_number(result, "ptx_bytes", text->size);
        cJSON_AddBoolToObject(result, "relocatable", module->relocatable);
        add_interface(result, ptx_info(parsed));
        ptx_free(parsed);
    }
    return result;
}
