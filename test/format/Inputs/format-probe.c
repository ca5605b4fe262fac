/* Drives the linker and the readers without the compiler.
 *
 *   link TARGET data|no-data OUT [OBJECT|-]...   the kernels gamma, alpha and beta, in turn
 *   instantiate FILE DEVICE DATA_ADDRESS OUT
 *   bundle OUT [FILE...,]...                     a comma starts the next module
 *   best FILE DEVICE...
 *   damage FILE                                  every flipped bit and truncation is noticed */
#include "format/code_object.h"
#include "format/fatbin.h"
#include "link/link.h"
#include "os/file.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

static const struct kernel_param PARAMS[] = {{0, 8, "u64"}};
static const struct kernel_info KERNELS[] = {
    {"gamma", PARAMS, 1, 8, 1024, {0}},
    {"alpha", PARAMS, 1, 8, 64, {64, 1, 1}},
    {"beta", PARAMS, 1, 8, 1024, {0}},
};
static const uint64_t INITIAL[] = {1000, 64 + 4}, POINTERS[] = {8};
static const struct variable_info VARIABLES[] = {
    {"counter", 0, 8, VARIABLE_GLOBAL},
    {"pointer", 8, 8, VARIABLE_CONST},
    {"zeros", 64, 1 << 20, VARIABLE_GLOBAL},
    {"counter", 16, 4, VARIABLE_MANAGED},
};
static const struct module_info MODULE = {
    .sm = 80,
    .isa_version = 78,
    .kernels = KERNELS,
    .kernel_count = COUNT_OF(KERNELS),
    .data = {64 + (1 << 20),
             64,
             {(const uint8_t *)INITIAL, sizeof INITIAL},
             VARIABLES,
             COUNT_OF(VARIABLES),
             POINTERS,
             COUNT_OF(POINTERS)},
};

static void require(bool condition, const char *problem)
{
    if (!condition) {
        fprintf(stderr, "%s\n", problem);
        _Exit(1);
    }
}

static struct span map(const char *path)
{
    struct span bytes;
    require(os_map(path, &bytes), path);
    return bytes;
}

static bool append(void *buffer, const void *data, size_t size)
{
    buffer_append(buffer, data, size);
    return true;
}

static void save(const char *path, struct buffer *bytes)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes->data, bytes->size, 1, file) == 1 && fclose(file) == 0, path);
    buffer_free(bytes);
}

static struct code_object open_object(struct span image)
{
    struct code_object object;
    const char *error = code_object_open(&object, image);
    require(!error, error);
    return object;
}

static void link_objects(char **args)
{
    struct link_kernel kernels[COUNT_OF(KERNELS)];
    struct link_job job = {"probe", target_find(args[0]), &MODULE, kernels, 0, args[1][0] == 'd'};
    char **paths = args + 3;
    for (size_t i = 0; paths[i]; i++) {
        if (strcmp(paths[i], "-") == 0)
            continue;
        bool repeated = i && strcmp(paths[i], paths[i - 1]) == 0;
        struct span object = repeated ? kernels[job.kernel_count - 1].object : map(paths[i]);
        kernels[job.kernel_count++] = (struct link_kernel){i, NEED_DATA, object};
    }
    struct buffer out = {0};
    struct diag diag = {0};
    bool linked = link_code_object(&job, &out, &diag);
    require(linked, (char *)diag.text.data);

    struct code_object object = open_object(buffer_span(&out));
    for (size_t i = 0; i < object.module.kernel_count; i++)
        require(code_object_find(&object, object.module.kernels[i].name) == (ptrdiff_t)i, "lost");
    require(code_object_find(&object, "alph") == -1, "found a kernel that is not there");
    code_object_close(&object);
    save(args[2], &out);
}

static void instantiate(char **args)
{
    struct code_object object = open_object(map(args[0]));
    struct buffer out = {0};
    code_object_instantiate(&object, target_find(args[1]),
                            &(struct imports){strtoull(args[2], NULL, 0), 0x5e},
                            buffer_extend(&out, object.image.size));
    code_object_close(&object);
    save(args[3], &out);
}

static void bundle(char **args)
{
    struct buffer out = {0};
    char **path = args + 1;
    for (size_t number = 0; *path; number++) {
        struct fatbin_module module = {.name = number ? "later.ptx" : "first.ptx"};
        for (; *path && **path != ','; path++) {
            struct code_object object = open_object(map(*path));
            module.entries[module.entry_count++] =
                (struct fatbin_entry){object.target, object.image};
            code_object_close(&object);
        }
        path += *path != NULL;
        fatbin_write(&module, number, !*path, append, &out);
    }
    require(fatbin_at(out.data).size == out.size, "the size is not found from the address");
    save(args[0], &out);
}

static void best(char **args)
{
    struct fatbin_reader reader = {.file = map(args[0])};
    struct fatbin_module module;
    require(fatbin_next(&reader, &module), "no module");
    require(fatbin_at(reader.file.data).size == reader.file.size, "wrong size");
    for (char **device = args + 1; *device; device++) {
        const struct fatbin_entry *entry = fatbin_best(&module, target_find(*device));
        printf("%s runs %s\n", *device, entry ? entry->target->name : "nothing");
    }
}

/* Appends everything that the runtime would use; false if it would refuse the file. */
static bool digest(struct span file, struct buffer *used)
{
    struct fatbin_reader reader = {.file = file};
    for (struct fatbin_module module; fatbin_next(&reader, &module);) {
        buffer_printf(used, "%s", module.name);
        for (size_t i = 0; i < module.entry_count; i++) {
            struct code_object object;
            if (code_object_open(&object, module.entries[i].image))
                return false;
            buffer_printf(used, "%s", module.entries[i].target->name);
            buffer_append(used, object.image.data, object.image.size);
            code_object_close(&object);
        }
    }
    return !reader.error;
}

static void damage(char **args)
{
    struct span file = map(args[0]);
    struct buffer copy = {0}, original = {0}, used = {0};
    buffer_append(&copy, file.data, file.size);
    require(digest(file, &original), "the original is refused");
    for (size_t i = 0; i < file.size; i++) {
        require(!digest((struct span){file.data, i}, &used), "a truncation went unnoticed");
        copy.data[i] ^= 1 << i % 8;
        used.size = 0;
        if (digest(buffer_span(&copy), &used)) /* only padding may change unnoticed */
            require(used.size == original.size && memcmp(used.data, original.data, used.size) == 0,
                    "a flipped bit went unnoticed");
        copy.data[i] = file.data[i];
    }
    buffer_free(&copy);
    buffer_free(&original);
    buffer_free(&used);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(char **args);
    } commands[] = {{"link", link_objects},
                    {"instantiate", instantiate},
                    {"bundle", bundle},
                    {"best", best},
                    {"damage", damage}};
    for (size_t i = 0; argc > 2 && i < COUNT_OF(commands); i++)
        if (strcmp(argv[1], commands[i].name) == 0) {
            commands[i].run(argv + 2);
            return 0;
        }
    return 2;
}
