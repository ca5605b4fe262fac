/* cuBLASLt's matrix product. */
#include "blas/lt.h"

enum { ORDER_COLUMNS, ORDER_ROWS };
enum { EPILOGUE_NONE = 1, EPILOGUE_RELU = 2, EPILOGUE_BIAS = 4, EPILOGUE_GELU = 32 };

/* cublasLtMatmulHeuristicResult_t */
struct heuristic {
    uint64_t algorithm[8];
    size_t workspace_bytes;
    int status;
    float waves;
    int reserved[4];
};

struct operand {
    struct matrix matrix;
    uint64_t rows, columns;
};

/* The handle holds nothing, and a cuBLAS handle may stand in for it. */
EXPORT int cublasLtCreate(const void **handle)
{
    REQUIRE(handle);
    *handle = &blas_version;
    return ptx2gcn_cuda_activate() ? CUBLAS_STATUS_NOT_INITIALIZED : 0;
}

EXPORT int cublasLtDestroy(const void *handle)
{
    return handle ? 0 : CUBLAS_STATUS_NOT_INITIALIZED;
}

static int read_layout(const struct layout *layout, int operation, int batch_count,
                       struct operand *operand)
{
    REQUIRE(layout && (unsigned)operation <= CUBLAS_OP_C);
    if (layout->order != ORDER_COLUMNS && layout->order != ORDER_ROWS)
        return BLAS_LACKS("a tiled matrix layout in cuBLASLt");
    REQUIRE(is_size(layout->rows) && is_size(layout->columns));
    REQUIRE(layout->leading >= (int64_t)(layout->order ? layout->columns : layout->rows));
    REQUIRE(layout->batch_count == batch_count || layout->batch_count == 1);
    struct matrix matrix = {.type = layout->type, .row_step = 1, .column_step = layout->leading};
    matrix.listed = layout->batch_mode;
    matrix.batch_step = matrix.listed || layout->batch_count == 1 ? 0 : layout->batch_step;
    matrix = matrix_operate(layout->order ? matrix_transpose(matrix) : matrix, operation);
    *operand = operation == CUBLAS_OP_N ? (struct operand){matrix, layout->rows, layout->columns}
                                        : (struct operand){matrix, layout->columns, layout->rows};
    return 0;
}

/* The bias is one column, added to every column. */
static int read_epilogue(const struct matmul *matmul, struct product *product)
{
    if (matmul->epilogue & EPILOGUE_BIAS)
        product->bias = (struct matrix){
            .data = matmul->bias,
            .type = matmul->bias_type < 0 ? product->d.type : (enum element)matmul->bias_type,
            .row_step = 1,
            .batch_step = matmul->bias_batch_step};
    enum element type = element_size(product->a.type) ? element_sum(product->a.type) : ELEMENT_F32;
    int rest = matmul->epilogue & ~EPILOGUE_BIAS;
    if (rest == EPILOGUE_RELU && type != ELEMENT_C32 && type != ELEMENT_C64)
        product->activation = ACTIVATION_RELU;
    else if (rest == EPILOGUE_GELU && type == ELEMENT_F32)
        product->activation = ACTIVATION_GELU;
    else if (rest && rest != EPILOGUE_NONE)
        return BLAS_LACKS("this epilogue of cublasLtMatmul");
    return 0;
}

/* Fills in all but the addresses and the scalars. */
static int describe(const struct matmul *matmul, const struct layout *const layouts[4],
                    struct product *product)
{
    REQUIRE(matmul && layouts[3] && layouts[3]->batch_count >= 0);
    struct operand a, b, c, d;
    int count = layouts[3]->batch_count;
    TRY(read_layout(layouts[0], matmul->operations[0], count, &a));
    TRY(read_layout(layouts[1], matmul->operations[1], count, &b));
    TRY(read_layout(layouts[2] ? layouts[2] : layouts[3], matmul->operations[2], count, &c));
    TRY(read_layout(layouts[3], CUBLAS_OP_N, count, &d));
    REQUIRE(a.columns == b.rows && a.rows == d.rows && b.columns == d.columns);
    REQUIRE(c.rows == d.rows && c.columns == d.columns);
    *product = (struct product){a.matrix,    b.matrix,       c.matrix,      d.matrix,
                                .m = d.rows, .n = d.columns, .k = a.columns};
    TRY(read_epilogue(matmul, product));
    enum element scale;
    TRY(product_check_types(product, matmul->compute_type, &scale));
    if (!element_size(matmul->scale_type) ||
        element_sum(matmul->scale_type) != element_sum(scale) || matmul->scale_type == ELEMENT_I8)
        return BLAS_LACKS("this scale type in cublasLtMatmul");
    return (unsigned)matmul->pointer_mode > 1 ? BLAS_LACKS("a vector as alpha in cublasLtMatmul")
                                              : 0;
}

#define LAYOUT(name) const struct layout *name##_layout
#define LAYOUTS                                \
    (const struct layout *const[])             \
    {                                          \
        a_layout, b_layout, c_layout, d_layout \
    }

EXPORT int cublasLtMatmul(const void *handle, const struct matmul *matmul, const void *alpha,
                          const void *a, LAYOUT(a), const void *b, LAYOUT(b), const void *beta,
                          const void *c, LAYOUT(c), void *d, LAYOUT(d), const void *algorithm,
                          void *workspace, size_t workspace_bytes, CUstream stream)
{
    (void)algorithm, (void)workspace, (void)workspace_bytes;
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    struct product product;
    TRY(describe(matmul, LAYOUTS, &product));
    TRY(scalar_read(&product.alpha, alpha, matmul->scale_type, matmul->pointer_mode));
    TRY(scalar_read(&product.beta, beta, matmul->scale_type, matmul->pointer_mode));
    REQUIRE(matmul->bias || !(matmul->epilogue & EPILOGUE_BIAS));
    product.a.data = a;
    product.b.data = b;
    product.c.data = c;
    product.d.data = d;
    return product_run(product, (struct batch){stream, d_layout->batch_count});
}

EXPORT int cublasLtMatmulAlgoCheck(const void *handle, const struct matmul *matmul, LAYOUT(a),
                                   LAYOUT(b), LAYOUT(c), LAYOUT(d), const void *algorithm,
                                   struct heuristic *result)
{
    (void)handle, (void)algorithm;
    struct product product;
    REQUIRE(result);
    TRY(describe(matmul, LAYOUTS, &product));
    *result = (struct heuristic){.waves = 1};
    return 0;
}

EXPORT int cublasLtMatmulAlgoGetHeuristic(const void *handle, const struct matmul *matmul,
                                          LAYOUT(a), LAYOUT(b), LAYOUT(c), LAYOUT(d),
                                          const struct preference *preference, int wanted,
                                          struct heuristic *results, int *found)
{
    (void)preference;
    REQUIRE(found && wanted > 0);
    *found = 0;
    TRY(cublasLtMatmulAlgoCheck(handle, matmul, a_layout, b_layout, c_layout, d_layout, NULL,
                                results));
    *found = 1;
    return 0;
}
