/* Merges the MessagePack notes of LLVM's objects ("Code Object V5 Metadata" in AMDGPUUsage). */
#include "link/image.h"

#include <msgpack.h>

static const struct {
    const char *key;
    size_t field;
} USAGE_KEYS[] = {
    {".sgpr_count", offsetof(struct kernel_usage, sgprs)},
    {".vgpr_count", offsetof(struct kernel_usage, vgprs)},
    {".agpr_count", offsetof(struct kernel_usage, agprs)},
    {".sgpr_spill_count", offsetof(struct kernel_usage, sgpr_spills)},
    {".vgpr_spill_count", offsetof(struct kernel_usage, vgpr_spills)},
    {".group_segment_fixed_size", offsetof(struct kernel_usage, shared_bytes)},
    {".private_segment_fixed_size", offsetof(struct kernel_usage, scratch_bytes)},
    {".uses_dynamic_stack", offsetof(struct kernel_usage, dynamic_stack)},
    {".kernarg_segment_size", offsetof(struct kernel_usage, kernarg_bytes)},
};

static int append(void *buffer, const char *data, size_t size)
{
    buffer_append(buffer, data, size);
    return 0;
}

static msgpack_object string(const char *text)
{
    return (msgpack_object){MSGPACK_OBJECT_STR, {.str = {strlen(text), text}}};
}

static bool equals(const msgpack_object *object, const char *text)
{
    return object && object->type == MSGPACK_OBJECT_STR && object->via.str.size == strlen(text) &&
           memcmp(object->via.str.ptr, text, object->via.str.size) == 0;
}

static msgpack_object *lookup(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (equals(&map->via.map.ptr[i].key, key))
            return &map->via.map.ptr[i].val;
    return NULL;
}

static void read_usage(const msgpack_object *kernel, struct kernel_usage *usage)
{
    for (size_t i = 0; i < COUNT_OF(USAGE_KEYS); i++) {
        const msgpack_object *value = lookup(kernel, USAGE_KEYS[i].key);
        if (!value)
            continue;
        uint32_t number =
            value->type == MSGPACK_OBJECT_BOOLEAN ? value->via.boolean : value->via.u64;
        memcpy((char *)usage + USAGE_KEYS[i].field, &number, sizeof number);
    }
}

/* HIP 5.7 and 6.0 crash on launching a kernel that lists this argument. */
static void drop_dynamic_lds_size(msgpack_object *args)
{
    if (!args || args->type != MSGPACK_OBJECT_ARRAY)
        return;
    msgpack_object_array *list = &args->via.array;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->size; i++)
        if (!equals(lookup(&list->ptr[i], ".value_kind"), "hidden_dynamic_lds_size"))
            list->ptr[kept++] = list->ptr[i];
    list->size = kept;
}

static bool add_kernel(struct buffer *note, const msgpack_object *root, const char *name,
                       struct linked_kernel *linked)
{
    const msgpack_object *kernels = lookup(root, "amdhsa.kernels");
    if (!kernels || kernels->type != MSGPACK_OBJECT_ARRAY || kernels->via.array.size != 1)
        return false;
    msgpack_object *kernel = kernels->via.array.ptr;
    msgpack_object *name_value = lookup(kernel, ".name"), *symbol_value = lookup(kernel, ".symbol");
    if (!name_value || !symbol_value)
        return false;
    char *symbol = xformat("%s.kd", name);
    *name_value = string(name);
    *symbol_value = string(symbol);
    drop_dynamic_lds_size(lookup(kernel, ".args"));
    read_usage(kernel, &linked->usage);
    const msgpack_object *threads = lookup(kernel, ".max_flat_workgroup_size");
    linked->max_threads = threads ? threads->via.u64 : 0;
    msgpack_pack_object(&(msgpack_packer){note, append}, *kernel);
    free(symbol);
    return true;
}

void metadata_begin(struct buffer *note, size_t kernel_count)
{
    msgpack_packer packer = {note, append};
    msgpack_pack_map(&packer, 3);
    msgpack_pack_object(&packer, string("amdhsa.kernels"));
    msgpack_pack_array(&packer, kernel_count);
}

bool metadata_add(struct buffer *note, struct span original, const char *name,
                  struct linked_kernel *linked)
{
    msgpack_unpacked root = {0};
    bool ok = msgpack_unpack_next(&root, (const char *)original.data, original.size, NULL) ==
                  MSGPACK_UNPACK_SUCCESS &&
              add_kernel(note, &root.data, name, linked);
    msgpack_unpacked_destroy(&root);
    return ok;
}

void metadata_end(struct buffer *note, const struct target *target)
{
    msgpack_packer packer = {note, append};
    char *triple = xformat("amdgcn-amd-amdhsa--%s", target->name);
    msgpack_pack_object(&packer, string("amdhsa.target"));
    msgpack_pack_object(&packer, string(triple));
    free(triple);
    msgpack_pack_object(&packer, string("amdhsa.version"));
    msgpack_pack_array(&packer, 2);
    msgpack_pack_int(&packer, 1); /* 1.2 for both v5 and v6 */
    msgpack_pack_int(&packer, 2);
}
