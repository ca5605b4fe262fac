/* What cuBLAS and cuBLASLt share. Functions that return int give a cuBLAS status. */
#pragma once

#include "blas/arguments.h"
#include "core/error.h"
#include "cuda/api.h"

#define EXPORT __attribute__((visibility("default")))

enum {
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
};

enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };

#define BLAS_LACKS(what) (LACKS(what), CUBLAS_STATUS_NOT_SUPPORTED)
#define LACKING(name)             \
    EXPORT int name(void)         \
    {                             \
        blas_fail_loudly();       \
        return BLAS_LACKS(#name); \
    }

#define REQUIRE(condition) TRY((condition) ? 0 : CUBLAS_STATUS_INVALID_VALUE)

/* The release of CUDA whose library this stands for, as in 120900; see version.c. */
extern const int blas_version;

/* about.c */

void blas_fail_loudly(void);

/* element.c */

size_t element_size(enum element type);
const char *element_name(enum element type);
/* The type in which products of this type are summed. */
enum element element_sum(enum element type);

/* Checks a cublasComputeType_t against the types of the matrices, and gives that of alpha and beta.
 */
int product_check_types(const struct product *product, int compute_type, enum element *scale);

int scalar_read(struct scalar *scalar, const void *value, enum element type, bool on_device);
/* `type` is a type of sums. */
struct scalar scalar_of(int value, enum element type);
/* False where the host cannot know. */
bool scalar_is(const struct scalar *scalar, int value);

/* The kernels index with int, a little past the end. */
static inline bool is_size(int64_t value)
{
    return value >= 0 && value <= INT32_MAX - LARGE_TILE;
}

static inline struct matrix matrix_transpose(struct matrix matrix)
{
    int64_t row_step = matrix.row_step;
    matrix.row_step = matrix.column_step;
    matrix.column_step = row_step;
    return matrix;
}

static inline struct matrix matrix_from(struct matrix matrix, int row, int column)
{
    matrix.offset += row * matrix.row_step + column * matrix.column_step;
    return matrix;
}

/* Applies a cublasOperation_t. */
static inline struct matrix matrix_operate(struct matrix matrix, int operation)
{
    matrix.conjugate = operation == CUBLAS_OP_C;
    return operation == CUBLAS_OP_N ? matrix : matrix_transpose(matrix);
}

/* launch.c */

enum job {
    JOB_SMALL,
    JOB_LARGE,
    JOB_UNITS_NN,
    JOB_UNITS_NT,
    JOB_UNITS_TN,
    JOB_UNITS_TT,
    JOB_VECTOR,
    JOB_COMBINE,
    JOB_SUBSTITUTE,
    JOB_LU,
    JOB_PERMUTE,
    JOB_QR,
    JOB_COUNT
};

/* Work on `count` matrices. */
struct batch {
    CUstream stream;
    int count;
};

static inline int64_t divide_up(int64_t dividend, int64_t divisor)
{
    return (dividend + divisor - 1) / divisor;
}

/* Each runs `blocks` blocks for every matrix of the batch. */
int launch_product(enum job job, struct product product, int64_t blocks, struct batch batch);
int launch_triangle(struct triangle triangle, int64_t blocks, struct batch batch);
int launch_factors(enum job job, struct factors factors, int64_t blocks, struct batch batch);

/* product.c */

int product_run(struct product product, struct batch batch);
/* D = alpha A + beta C, with A of a type of sums. */
int product_add(struct product product, struct batch batch);
