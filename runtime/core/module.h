/* Code objects on a GPU. The functions expect that GPU to be HIP's current device. */
#pragma once

#include "core/kernel.h"
#include "format/fatbin.h"
#include "support/memory.h"

/* The variables of one PTX module. */
struct variables {
    const struct data_block *layout;
    uint8_t *address;
    void *allocation; /* NULL where a code object holds the block */
};

struct loaded_object {
    struct code_object object;
    void *hip_module;
    ptx2gcn_kernel *kernels;    /* parallel to object.module.kernels */
    struct variables variables; /* if object.has_data */
    uint8_t image[];
};

struct ptx2gcn_module {
    struct service_host *services;
    VEC(struct loaded_object *) objects;
};

bool variables_managed(const struct data_block *layout);

/* Allocates and initialises a block. The host can reach it if it has a managed variable. */
int variables_create(struct variables *variables, const struct data_block *layout, struct gpu *gpu);
void variables_destroy(struct variables *variables);

struct variable {
    void *address;
    size_t size;
    bool managed;
};

bool variables_find(const struct variables *variables, const char *name, struct variable *found);

/* These append to module->objects, and copy what they keep. `name` is for messages. `data` is the
 * address of the variables of an object that does not hold them. */
int module_add_object(ptx2gcn_module *module, const char *name, struct span image, void *data);
int module_add_best(ptx2gcn_module *module, const char *name, const struct fatbin_module *choice);
int module_add_fatbin(ptx2gcn_module *module, const char *name, struct span file);

int module_find_kernel(const ptx2gcn_module *module, const char *name, ptx2gcn_kernel **kernel);
int module_find_variable(const ptx2gcn_module *module, const char *name, struct variable *found);

/* Unloads the objects. None of their kernels may be running. */
void module_clear(ptx2gcn_module *module);
