/* cuBLAS's products of two matrices. */
#include "blas/handle.h"

struct shape {
    int a_operation, b_operation;
    int64_t m, n, k, count;
};

static int gemm(cublasHandle_t handle, struct shape shape, const void *alpha, struct matrix a,
                struct matrix b, const void *beta, struct matrix c, int compute_type)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(is_size(shape.count));
    TRY(take_matrix(&a, shape.a_operation, shape.m, shape.k));
    TRY(take_matrix(&b, shape.b_operation, shape.k, shape.n));
    TRY(take_matrix(&c, CUBLAS_OP_N, shape.m, shape.n));
    struct product product = {a, b, c, c, .m = shape.m, .n = shape.n, .k = shape.k};
    enum element scale;
    TRY(product_check_types(&product, compute_type, &scale));
    TRY(take_scalars(handle, &product, scale, alpha, beta));
    return product_run(product, (struct batch){handle->stream, shape.count});
}

/* Each function has a twin, NAME_64, with 64-bit sizes. A last argument that names an algorithm is
 * a hint, and left out. NOLINTBEGIN(bugprone-macro-parentheses): `index` is a type. */
#define START(index) \
    cublasHandle_t handle, int a_op, int b_op, index m, index n, index k, const void *alpha
#define SHAPE(count) handle, (struct shape){a_op, b_op, m, n, k, count}, alpha

#define TYPED(name, plain_name, suffix, index, type)                                               \
    EXPORT int plain_name##suffix(START(index), const void *a, index lda, const void *b,           \
                                  index ldb, const void *beta, void *c, index ldc)                 \
    {                                                                                              \
        return gemm(SHAPE(1), columns(a, type, lda), columns(b, type, ldb), beta,                  \
                    columns(c, type, ldc), type);                                                  \
    }                                                                                              \
    EXPORT int name##Batched##suffix(START(index), const void *a, index lda, const void *b,        \
                                     index ldb, const void *beta, void *c, index ldc, index count) \
    {                                                                                              \
        return gemm(SHAPE(count), listed(a, type, lda), listed(b, type, ldb), beta,                \
                    listed(c, type, ldc), type);                                                   \
    }                                                                                              \
    EXPORT int name##StridedBatched##suffix(                                                       \
        START(index), const void *a, index lda, int64_t a_stride, const void *b, index ldb,        \
        int64_t b_stride, const void *beta, void *c, index ldc, int64_t c_stride, index count)     \
    {                                                                                              \
        return gemm(SHAPE(count), strided(a, type, lda, a_stride),                                 \
                    strided(b, type, ldb, b_stride), beta, strided(c, type, ldc, c_stride), type); \
    }

#define OPERAND(name, index) const void *name, int name##_type, index ld##name

#define MIXED(suffix, index)                                                                    \
    EXPORT int cublasGemmEx##suffix(START(index), OPERAND(a, index), OPERAND(b, index),         \
                                    const void *beta, OPERAND(c, index), int compute_type)      \
    {                                                                                           \
        return gemm(SHAPE(1), columns(a, a_type, lda), columns(b, b_type, ldb), beta,           \
                    columns(c, c_type, ldc), compute_type);                                     \
    }                                                                                           \
    EXPORT int cublasSgemmEx##suffix(START(index), OPERAND(a, index), OPERAND(b, index),        \
                                     const void *beta, OPERAND(c, index))                       \
    {                                                                                           \
        return gemm(SHAPE(1), columns(a, a_type, lda), columns(b, b_type, ldb), beta,           \
                    columns(c, c_type, ldc), ELEMENT_F32);                                      \
    }                                                                                           \
    EXPORT int cublasGemmBatchedEx##suffix(START(index), OPERAND(a, index), OPERAND(b, index),  \
                                           const void *beta, OPERAND(c, index), index count,    \
                                           int compute_type)                                    \
    {                                                                                           \
        return gemm(SHAPE(count), listed(a, a_type, lda), listed(b, b_type, ldb), beta,         \
                    listed(c, c_type, ldc), compute_type);                                      \
    }                                                                                           \
    EXPORT int cublasGemmStridedBatchedEx##suffix(                                              \
        START(index), OPERAND(a, index), int64_t a_stride, OPERAND(b, index), int64_t b_stride, \
        const void *beta, OPERAND(c, index), int64_t c_stride, index count, int compute_type)   \
    {                                                                                           \
        return gemm(SHAPE(count), strided(a, a_type, lda, a_stride),                            \
                    strided(b, b_type, ldb, b_stride), beta, strided(c, c_type, ldc, c_stride), \
                    compute_type);                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

#define BOTH_WIDTHS(letter, type)                                     \
    TYPED(cublas##letter##gemm, cublas##letter##gemm_v2, , int, type) \
    TYPED(cublas##letter##gemm, cublas##letter##gemm_v2, _64, int64_t, type)

EACH_BLAS_TYPE(BOTH_WIDTHS)
TYPED(cublasHgemm, cublasHgemm, , int, ELEMENT_F16)
TYPED(cublasHgemm, cublasHgemm, _64, int64_t, ELEMENT_F16)
MIXED(, int)
MIXED(_64, int64_t)
