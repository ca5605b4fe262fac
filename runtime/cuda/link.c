/* The linker API. Its "cubin" is the list of its inputs, which the store links when it is loaded.
 */
#include "cuda/image.h"

#include <string.h>

struct CUlinkState_st {
    struct jit_options options; /* CUDA has the application keep them alive */
    struct buffer list;
};

CUresult cuLinkCreate_v2(unsigned count, const int *keys, void **values, CUlinkState *state)
{
    TRY(ANSWER(state, xcalloc(1, sizeof **state)));
    (*state)->options = (struct jit_options){count, keys, values};
    return 0;
}

/* The name and the options that follow are for NVIDIA's assembler. */
CUresult cuLinkAddData_v2(CUlinkState state, int type, void *data, size_t size)
{
    if (!state || !data)
        return state ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_HANDLE;
    if (type < CU_JIT_INPUT_CUBIN || type > CU_JIT_INPUT_FATBINARY)
        return LACKS("linking host objects, libraries or LTO code at run time");
    image_append(&state->list, data, type == CU_JIT_INPUT_PTX && !size ? strlen(data) : size);
    return 0;
}

CUresult cuLinkAddFile_v2(CUlinkState state, int type, const char *path)
{
    struct buffer file = {0};
    int error = image_read_file(path, &file);
    if (!error)
        error = cuLinkAddData_v2(state, type, file.data, file.size);
    buffer_free(&file);
    return error;
}

CUresult cuLinkComplete(CUlinkState state, void **result, size_t *size)
{
    if (!state || !result || !state->list.size)
        return state ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_HANDLE;
    struct diag diag = {0};
    struct store_module *store;
    struct image image = image_read(state->list.data);
    int error = image_open(&image, false, &diag, &store);
    if (!error)
        store_module_close(store);
    free((void *)image.parts.items);
    jit_report(state->options, &diag);
    *result = state->list.data;
    if (size)
        *size = state->list.size;
    return error;
}

CUresult cuLinkDestroy(CUlinkState state)
{
    if (!state)
        return CUDA_ERROR_INVALID_HANDLE;
    buffer_free(&state->list);
    free(state);
    return 0;
}
