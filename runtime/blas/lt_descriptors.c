/* Making cuBLASLt's descriptors, and their attributes. */
#include "blas/lt.h"

#include "support/memory.h"
#include "support/span.h"

#include <stdio.h>
#include <string.h>

struct field {
    size_t offset, size;
};

#define FIELD(type, name) {offsetof(struct type, name), sizeof((struct type *)0)->name}

/* Each table is indexed by the header's attribute numbers. */
static const struct field LAYOUT_FIELDS[] = {
    FIELD(layout, type),       FIELD(layout, order),
    FIELD(layout, rows),       FIELD(layout, columns),
    FIELD(layout, leading),    FIELD(layout, batch_count),
    FIELD(layout, batch_step), [8] = FIELD(layout, batch_mode),
};

static const struct field MATMUL_FIELDS[] = {
    FIELD(matmul, compute_type),
    FIELD(matmul, scale_type),
    FIELD(matmul, pointer_mode),
    FIELD(matmul, operations[0]),
    FIELD(matmul, operations[1]),
    FIELD(matmul, operations[2]),
    [7] = FIELD(matmul, epilogue),
    [8] = FIELD(matmul, bias),
    [10] = FIELD(matmul, bias_batch_step),
    [15] = FIELD(matmul, sm_count_target),
    [25] = FIELD(matmul, fast_accumulation),
    [26] = FIELD(matmul, bias_type),
};

static const struct field PREFERENCE_FIELDS[] = {
    FIELD(preference, search_mode),
    FIELD(preference, workspace_bytes),
    [3] = FIELD(preference, reduction_schemes),
    [5] = FIELD(preference, alignments[0]),
    FIELD(preference, alignments[1]),
    FIELD(preference, alignments[2]),
    FIELD(preference, alignments[3]),
    FIELD(preference, waves),
    [12] = FIELD(preference, implementations),
};

static int lacks_attribute(const char *function, int attribute, atomic_flag *said)
{
    char what[96];
    snprintf(what, sizeof what, "attribute %d in %s", attribute, function);
    ptx2gcn_cuda_lacks(what, said);
    return CUBLAS_STATUS_NOT_SUPPORTED;
}

static int set_field(char *descriptor, struct field field, const void *value, size_t size)
{
    REQUIRE(descriptor && value && size == field.size);
    memcpy(descriptor + field.offset, value, size);
    return 0;
}

/* A size of 0 asks for the size. */
static int get_field(const char *descriptor, struct field field, void *value, size_t size,
                     size_t *written)
{
    REQUIRE(descriptor && (size ? value && size == field.size : written != NULL));
    if (size)
        memcpy(value, descriptor + field.offset, size);
    if (written)
        *written = field.size;
    return 0;
}

#define REQUIRE_FIELD(fields, attribute)                                        \
    static atomic_flag said = ATOMIC_FLAG_INIT;                                 \
    if ((unsigned)(attribute) >= COUNT_OF(fields) || !(fields)[attribute].size) \
    return lacks_attribute(__func__, attribute, &said)

#define DESCRIPTOR(name, fields)                                                                   \
    EXPORT int name##SetAttribute(void *descriptor, int attribute, const void *value, size_t size) \
    {                                                                                              \
        REQUIRE_FIELD(fields, attribute);                                                          \
        return set_field(descriptor, (fields)[attribute], value, size);                            \
    }                                                                                              \
    EXPORT int name##GetAttribute(const void *descriptor, int attribute, void *value, size_t size, \
                                  size_t *written)                                                 \
    {                                                                                              \
        REQUIRE_FIELD(fields, attribute);                                                          \
        return get_field(descriptor, (fields)[attribute], value, size, written);                   \
    }                                                                                              \
    EXPORT int name##Destroy(void *descriptor)                                                     \
    {                                                                                              \
        free(descriptor);                                                                          \
        return 0;                                                                                  \
    }

DESCRIPTOR(cublasLtMatrixLayout, LAYOUT_FIELDS)
DESCRIPTOR(cublasLtMatmulDesc, MATMUL_FIELDS)
DESCRIPTOR(cublasLtMatmulPreference, PREFERENCE_FIELDS)

EXPORT int cublasLtMatrixLayoutInit_internal(struct layout *layout, size_t size, int type,
                                             uint64_t rows, uint64_t columns, int64_t leading)
{
    REQUIRE(layout && size >= sizeof *layout);
    *layout = (struct layout){
        .type = type, .batch_count = 1, .rows = rows, .columns = columns, .leading = leading};
    return 0;
}

EXPORT int cublasLtMatrixLayoutCreate(struct layout **layout, int type, uint64_t rows,
                                      uint64_t columns, int64_t leading)
{
    REQUIRE(layout);
    *layout = xcalloc(1, sizeof **layout);
    return cublasLtMatrixLayoutInit_internal(*layout, sizeof **layout, type, rows, columns,
                                             leading);
}

EXPORT int cublasLtMatmulDescInit_internal(struct matmul *matmul, size_t size, int compute_type,
                                           int scale_type)
{
    REQUIRE(matmul && size >= sizeof *matmul);
    *matmul = (struct matmul){
        .compute_type = compute_type, .scale_type = scale_type, .epilogue = 1, .bias_type = -1};
    return 0;
}

EXPORT int cublasLtMatmulDescCreate(struct matmul **matmul, int compute_type, int scale_type)
{
    REQUIRE(matmul);
    *matmul = xcalloc(1, sizeof **matmul);
    return cublasLtMatmulDescInit_internal(*matmul, sizeof **matmul, compute_type, scale_type);
}

EXPORT int cublasLtMatmulPreferenceInit_internal(struct preference *preference, size_t size)
{
    REQUIRE(preference && size >= sizeof *preference);
    *preference = (struct preference){
        .implementations = UINT64_MAX, .reduction_schemes = 7, .alignments = {256, 256, 256, 256}};
    return 0;
}

EXPORT int cublasLtMatmulPreferenceCreate(struct preference **preference)
{
    REQUIRE(preference);
    *preference = xcalloc(1, sizeof **preference);
    return cublasLtMatmulPreferenceInit_internal(*preference, sizeof **preference);
}
