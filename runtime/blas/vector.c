/* The other functions of cuBLAS that are a product or a sum of matrices. */
#include "blas/handle.h"

static struct batch single(cublasHandle_t handle)
{
    return (struct batch){handle->stream, 1};
}

static int gemv(cublasHandle_t handle, int operation, int m, int n, const void *alpha,
                struct matrix a, const void *x, int x_step, const void *beta, void *y, int y_step)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(y_step);
    struct product product = {a, .m = operation ? n : m, .n = 1, .k = operation ? m : n};
    TRY(take_matrix(&product.a, operation, product.m, product.k));
    product.b = vector(x, a.type, product.k, x_step);
    product.c = product.d = vector(y, a.type, product.m, y_step);
    TRY(take_scalars(handle, &product, a.type, alpha, beta));
    /* Unlike gemm, this leaves y alone when there are no terms. */
    return product.k ? product_run(product, single(handle)) : 0;
}

/* A += alpha x y', where ' is `operation`. */
static int ger(cublasHandle_t handle, int m, int n, const void *alpha, struct matrix x,
               struct matrix y, int operation, struct matrix a)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(x.row_step && y.row_step);
    TRY(take_matrix(&a, CUBLAS_OP_N, m, n));
    struct product product = {x, matrix_operate(y, operation), a, a, .m = m, .n = n, .k = 1};
    product.beta = scalar_of(1, a.type);
    TRY(scalar_read(&product.alpha, alpha, a.type, handle->pointer_mode));
    return product_run(product, single(handle));
}

/* x' y, where ' is `operation`. */
static int dot(cublasHandle_t handle, int count, struct matrix x, int operation, struct matrix y,
               void *result, enum element result_type, int compute_type)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(result && count <= INT32_MAX - LARGE_TILE);
    struct product product = {matrix_operate(x, operation), y, .m = 1, .n = 1};
    product.k = count < 0 ? 0 : count;
    product.c = product.d = columns(result, result_type, 1);
    enum element scale;
    TRY(product_check_types(&product, compute_type, &scale));
    product.alpha = scalar_of(1, element_sum(scale));
    product.beta = scalar_of(0, element_sum(scale));
    if (handle->pointer_mode)
        return product_run(product, single(handle));

    CUdeviceptr place;
    size_t size = element_size(result_type);
    if (ptx2gcn_cuda_activate() || cuMemAllocAsync(&place, size, handle->stream))
        return CUBLAS_STATUS_ALLOC_FAILED;
    product.d.data = (void *)place;
    int status = product_run(product, single(handle));
    if (!status && (cuMemcpyAsync((CUdeviceptr)result, place, size, handle->stream) ||
                    cuStreamSynchronize(handle->stream)))
        status = CUBLAS_STATUS_EXECUTION_FAILED;
    cuMemFreeAsync(place, handle->stream);
    return status;
}

/* y = alpha x + beta y. Without `alpha`, that is 1. */
static int update(cublasHandle_t handle, int count, const void *alpha, struct matrix x, int beta,
                  struct matrix y)
{
    struct product product = {.a = x, .c = y, .d = y, .m = count, .n = 1};
    product.scaling = !beta;
    product.alpha = scalar_of(1, x.type);
    product.beta = scalar_of(beta, x.type);
    REQUIRE_HANDLE(handle);
    if (alpha)
        TRY(scalar_read(&product.alpha, alpha, x.type, handle->pointer_mode));
    return count > 0 ? product_add(product, single(handle)) : 0;
}

static int geam(cublasHandle_t handle, int a_operation, int b_operation, const void *alpha,
                const void *beta, struct product product)
{
    REQUIRE_HANDLE(handle);
    TRY(take_matrix(&product.a, a_operation, product.m, product.n));
    TRY(take_matrix(&product.c, b_operation, product.m, product.n));
    TRY(take_matrix(&product.d, CUBLAS_OP_N, product.m, product.n));
    TRY(take_scalars(handle, &product, product.a.type, alpha, beta));
    return product_add(product, single(handle));
}

#define VECTOR(name) const void *name, int name##_step

#define GENERAL(letter, type)                                                                      \
    EXPORT int cublas##letter##gemv_v2(cublasHandle_t handle, int operation, int m, int n,         \
                                       const void *alpha, const void *a, int lda, VECTOR(x),       \
                                       const void *beta, void *y, int y_step)                      \
    {                                                                                              \
        return gemv(handle, operation, m, n, alpha, columns(a, type, lda), x, x_step, beta, y,     \
                    y_step);                                                                       \
    }                                                                                              \
    EXPORT int cublas##letter##axpy_v2(cublasHandle_t handle, int n, const void *alpha, VECTOR(x), \
                                       VECTOR(y))                                                  \
    {                                                                                              \
        REQUIRE(alpha);                                                                            \
        return update(handle, n, alpha, vector(x, type, n, x_step), 1,                             \
                      vector(y, type, n, y_step));                                                 \
    }                                                                                              \
    EXPORT int cublas##letter##copy_v2(cublasHandle_t handle, int n, VECTOR(x), VECTOR(y))         \
    {                                                                                              \
        return update(handle, n, NULL, vector(x, type, n, x_step), 0, vector(y, type, n, y_step)); \
    }                                                                                              \
    EXPORT int cublas##letter##scal_v2(cublasHandle_t handle, int n, const void *alpha, VECTOR(x)) \
    {                                                                                              \
        REQUIRE(alpha);                                                                            \
        struct matrix both = vector(x, type, n, x_step);                                           \
        return update(handle, x_step > 0 ? n : 0, alpha, both, 0, both);                           \
    }                                                                                              \
    EXPORT int cublas##letter##geam(cublasHandle_t handle, int a_op, int b_op, int m, int n,       \
                                    const void *alpha, const void *a, int lda, const void *beta,   \
                                    const void *b, int ldb, void *c, int ldc)                      \
    {                                                                                              \
        return geam(handle, a_op, b_op, alpha, beta,                                               \
                    (struct product){columns(a, type, lda), .c = columns(b, type, ldb),            \
                                     .d = columns(c, type, ldc), .m = m, .n = n});                 \
    }

/* The complex forms end in "u" or, if they conjugate one vector, in "c". */
#define TWO_VECTORS(letter, ending, type, operation)                                               \
    EXPORT int cublas##letter##dot##ending(cublasHandle_t handle, int n, VECTOR(x), VECTOR(y),     \
                                           void *result)                                           \
    {                                                                                              \
        return dot(handle, n, vector(x, type, n, x_step), operation, vector(y, type, n, y_step),   \
                   result, type, type);                                                            \
    }                                                                                              \
    EXPORT int cublas##letter##ger##ending(cublasHandle_t handle, int m, int n, const void *alpha, \
                                           VECTOR(x), VECTOR(y), void *a, int lda)                 \
    {                                                                                              \
        return ger(handle, m, n, alpha, vector(x, type, m, x_step), vector(y, type, n, y_step),    \
                   operation, columns(a, type, lda));                                              \
    }

#define MIXED_DOT(name, operation)                                                        \
    EXPORT int name(cublasHandle_t handle, int n, const void *x, int x_type, int x_step,  \
                    const void *y, int y_type, int y_step, void *result, int result_type, \
                    int compute_type)                                                     \
    {                                                                                     \
        return dot(handle, n, vector(x, x_type, n, x_step), operation,                    \
                   vector(y, y_type, n, y_step), result, result_type, compute_type);      \
    }

EACH_BLAS_TYPE(GENERAL)
TWO_VECTORS(S, _v2, ELEMENT_F32, CUBLAS_OP_T)
TWO_VECTORS(D, _v2, ELEMENT_F64, CUBLAS_OP_T)
TWO_VECTORS(C, u_v2, ELEMENT_C32, CUBLAS_OP_T)
TWO_VECTORS(C, c_v2, ELEMENT_C32, CUBLAS_OP_C)
TWO_VECTORS(Z, u_v2, ELEMENT_C64, CUBLAS_OP_T)
TWO_VECTORS(Z, c_v2, ELEMENT_C64, CUBLAS_OP_C)
MIXED_DOT(cublasDotEx, CUBLAS_OP_T)
MIXED_DOT(cublasDotcEx, CUBLAS_OP_C)
