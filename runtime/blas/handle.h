/* cuBLAS's handle, and the ways in which its functions name their operands. */
#pragma once

#include "blas/blas.h"

typedef struct cublasContext {
    CUstream stream;
    int pointer_mode; /* whether alpha, beta and single results are in device memory */
    int math_mode, atomics_mode, sm_count_target;
} *cublasHandle_t;

#define REQUIRE_HANDLE(handle) TRY((handle) ? 0 : CUBLAS_STATUS_NOT_INITIALIZED)

/* Calls X(letter, element type) for BLAS's four types. */
#define EACH_BLAS_TYPE(X) X(S, ELEMENT_F32) X(D, ELEMENT_F64) X(C, ELEMENT_C32) X(Z, ELEMENT_C64)

static inline struct matrix columns(const void *data, enum element type, int64_t leading)
{
    return (struct matrix){.data = data, .type = type, .row_step = 1, .column_step = leading};
}

static inline struct matrix strided(const void *data, enum element type, int64_t leading,
                                    int64_t stride)
{
    struct matrix matrix = columns(data, type, leading);
    matrix.batch_step = stride;
    return matrix;
}

static inline struct matrix listed(const void *list, enum element type, int64_t leading)
{
    struct matrix matrix = columns(list, type, leading);
    matrix.listed = true;
    return matrix;
}

/* One column. With a negative step, BLAS starts at the far end. */
static inline struct matrix vector(const void *data, enum element type, int64_t count, int64_t step)
{
    return (struct matrix){
        .data = data, .type = type, .offset = step < 0 ? (1 - count) * step : 0, .row_step = step};
}

/* Checks the sizes of a matrix that is `rows` by `count` after `operation`, and applies that. */
static inline int take_matrix(struct matrix *matrix, int operation, int64_t rows, int64_t count)
{
    REQUIRE(is_size(rows) && is_size(count) && (unsigned)operation <= CUBLAS_OP_C);
    REQUIRE(matrix->column_step > 0 &&
            matrix->column_step >= (operation == CUBLAS_OP_N ? rows : count));
    *matrix = matrix_operate(*matrix, operation);
    return 0;
}

static inline int take_scalars(cublasHandle_t handle, struct product *product, enum element type,
                               const void *alpha, const void *beta)
{
    TRY(scalar_read(&product->alpha, alpha, type, handle->pointer_mode));
    return scalar_read(&product->beta, beta, type, handle->pointer_mode);
}
