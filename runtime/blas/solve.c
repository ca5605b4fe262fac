/* cuBLAS's triangular systems and batched factorisations. */
#include "blas/handle.h"

enum { SUBSTITUTED_ROWS = 32 };

struct side {
    int right, upper, operation, unit;
};

/* Halving the system leaves most of its work to matrix products. */
static int solve(struct triangle system, struct batch batch)
{
    if (system.m <= SUBSTITUTED_ROWS)
        return launch_triangle(system, system.m ? divide_up(system.n, SOLVE_THREADS) : 0, batch);
    int half = divide_up(system.m / 2, SUBSTITUTED_ROWS) * SUBSTITUTED_ROWS;
    struct triangle top = system, bottom = system;
    top.m = half;
    bottom.m -= half;
    bottom.a = matrix_from(system.a, half, half);
    bottom.b = matrix_from(system.b, half, 0);
    struct triangle first = system.upper ? bottom : top, second = system.upper ? top : bottom;
    struct matrix corner = matrix_from(system.a, system.upper ? 0 : half, system.upper ? half : 0);
    struct product update = {corner,        first.b,       second.b,    second.b,
                             .m = second.m, .n = system.n, .k = first.m};
    update.alpha = scalar_of(-1, corner.type);
    update.beta = scalar_of(1, corner.type);
    TRY(solve(first, batch));
    TRY(product_run(update, batch));
    return solve(second, batch);
}

static int trsm(cublasHandle_t handle, struct side side, int m, int n, const void *alpha,
                struct matrix a, struct matrix b, int count)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(count >= 0 && (unsigned)(side.right | side.upper | side.unit) <= 1);
    int order = side.right ? n : m;
    TRY(take_matrix(&a, side.operation, order, order));
    TRY(take_matrix(&b, CUBLAS_OP_N, m, n));
    struct batch batch = {handle->stream, count};

    struct product scaling = {.a = b, .d = b, .beta = scalar_of(0, b.type), .m = m, .n = n};
    TRY(scalar_read(&scaling.alpha, alpha, b.type, handle->pointer_mode));
    if (!scalar_is(&scaling.alpha, 1))
        TRY(product_add(scaling, batch));
    if (scalar_is(&scaling.alpha, 0))
        return 0;

    /* X A = B is A' X' = B'. */
    bool upper = side.upper ^ (side.operation != CUBLAS_OP_N) ^ side.right;
    return solve(side.right ? (struct triangle){matrix_transpose(a), matrix_transpose(b), n, m,
                                                upper, side.unit}
                            : (struct triangle){a, b, m, n, upper, side.unit},
                 batch);
}

static int getrf(cublasHandle_t handle, struct factors lu, int count)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(count >= 0);
    TRY(take_matrix(&lu.a, CUBLAS_OP_N, lu.n, lu.n));
    return launch_factors(JOB_LU, lu, 1, (struct batch){handle->stream, count});
}

static int getrs(cublasHandle_t handle, int operation, struct factors lu, int count)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(count >= 0);
    TRY(take_matrix(&lu.a, operation, lu.n, lu.n));
    TRY(take_matrix(&lu.b, CUBLAS_OP_N, lu.n, lu.sides));
    struct batch batch = {handle->stream, count};
    int64_t blocks = lu.record ? divide_up(lu.sides, SOLVE_THREADS) : 0;
    lu.backwards = operation != CUBLAS_OP_N;
    if (!lu.backwards)
        TRY(launch_factors(JOB_PERMUTE, lu, blocks, batch));
    TRY(solve((struct triangle){lu.a, lu.b, lu.n, lu.sides, false, !lu.backwards}, batch));
    TRY(solve((struct triangle){lu.a, lu.b, lu.n, lu.sides, true, lu.backwards}, batch));
    return lu.backwards ? launch_factors(JOB_PERMUTE, lu, blocks, batch) : 0;
}

static int geqrf(cublasHandle_t handle, struct factors qr, int count)
{
    REQUIRE_HANDLE(handle);
    REQUIRE(count >= 0);
    TRY(take_matrix(&qr.a, CUBLAS_OP_N, qr.m, qr.n));
    return launch_factors(JOB_QR, qr, 1, (struct batch){handle->stream, count});
}

static int gels(cublasHandle_t handle, int operation, struct factors qr, int count)
{
    /* cuBLAS has the same limits. */
    if (operation != CUBLAS_OP_N || qr.m < qr.n)
        return BLAS_LACKS("gelsBatched on a transposed or wide matrix");
    TRY(take_matrix(&qr.b, CUBLAS_OP_N, qr.m, qr.sides));
    TRY(geqrf(handle, qr, count));
    return solve((struct triangle){qr.a, qr.b, qr.n, qr.sides, true, false},
                 (struct batch){handle->stream, count});
}

/* `info` is negative after a bad argument. */
static int report(int *info, int status)
{
    if (info)
        *info = status == CUBLAS_STATUS_INVALID_VALUE ? -1 : 0;
    return status;
}

#define TRIANGLE                                                                        \
    cublasHandle_t handle, int right, int upper, int operation, int unit, int m, int n, \
        const void *alpha, const void *a, int lda, void *b, int ldb

#define SOLVERS(letter, type)                                                                      \
    EXPORT int cublas##letter##trsm_v2(TRIANGLE)                                                   \
    {                                                                                              \
        return trsm(handle, (struct side){right, upper, operation, unit}, m, n, alpha,             \
                    columns(a, type, lda), columns(b, type, ldb), 1);                              \
    }                                                                                              \
    EXPORT int cublas##letter##trsmBatched(TRIANGLE, int count)                                    \
    {                                                                                              \
        return trsm(handle, (struct side){right, upper, operation, unit}, m, n, alpha,             \
                    listed(a, type, lda), listed(b, type, ldb), count);                            \
    }                                                                                              \
    EXPORT int cublas##letter##getrfBatched(cublasHandle_t handle, int n, void *a, int lda,        \
                                            int *swaps, int *infos, int count)                     \
    {                                                                                              \
        struct factors lu = {listed(a, type, lda), .record = swaps, .info = infos, .n = n};        \
        return getrf(handle, lu, count);                                                           \
    }                                                                                              \
    EXPORT int cublas##letter##getrsBatched(cublasHandle_t handle, int operation, int n,           \
                                            int sides, const void *a, int lda, int *swaps,         \
                                            void *b, int ldb, int *info, int count)                \
    {                                                                                              \
        struct factors lu = {                                                                      \
            listed(a, type, lda), listed(b, type, ldb), swaps, NULL, n, n, sides, false};          \
        return report(info, getrs(handle, operation, lu, count));                                  \
    }                                                                                              \
    EXPORT int cublas##letter##geqrfBatched(cublasHandle_t handle, int m, int n, void *a, int lda, \
                                            void *factors, int *info, int count)                   \
    {                                                                                              \
        struct factors qr = {listed(a, type, lda), .record = factors, .m = m, .n = n};             \
        return report(info, geqrf(handle, qr, count));                                             \
    }                                                                                              \
    EXPORT int cublas##letter##gelsBatched(cublasHandle_t handle, int operation, int m, int n,     \
                                           int sides, void *a, int lda, void *b, int ldb,          \
                                           int *info, int *infos, int count)                       \
    {                                                                                              \
        struct factors qr = {                                                                      \
            listed(a, type, lda), listed(b, type, ldb), NULL, infos, m, n, sides, false};          \
        return report(info, gels(handle, operation, qr, count));                                   \
    }

EACH_BLAS_TYPE(SOLVERS)
