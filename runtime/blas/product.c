/* Choosing how to compute a matrix product. */
#include "blas/blas.h"

enum {
    LEAST_SHARE = 1024, /* the terms that make a block of its own worth while */
    BLOCKS_PER_MULTIPROCESSOR = 4,
};

static int multiprocessors(void)
{
    int count = 1;
    cuDeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, ptx2gcn_cuda_device());
    return count;
}

/* The transpose of A B is that of B times that of A. */
static struct product transpose(struct product product)
{
    struct product result = product;
    result.a = matrix_transpose(product.b);
    result.b = matrix_transpose(product.a);
    result.c = matrix_transpose(product.c);
    result.d = matrix_transpose(product.d);
    result.bias = matrix_transpose(product.bias);
    result.m = product.n;
    result.n = product.m;
    return result;
}

/* Neighbouring threads should read neighbouring elements of A, and all should have work. */
static int choose_sharers(const struct product *product)
{
    int sharers = product->a.column_step == 1 ? 64 : 8;
    while (sharers < BLOCK_THREADS && product->m <= BLOCK_THREADS / sharers / 2)
        sharers *= 2;
    while (sharers > 1 && sharers / 2 >= product->k)
        sharers /= 2;
    return sharers;
}

static int64_t count_blocks(enum job job, const struct product *product)
{
    if (job == JOB_VECTOR)
        return divide_up(product->m, BLOCK_THREADS / product->sharers);
    int side = job == JOB_SMALL ? SMALL_TILE : LARGE_TILE;
    return divide_up(product->m, side) * divide_up(product->n, side);
}

/* Whether the matrix consists of whole, aligned runs. The host cannot see listed addresses. */
static bool lies_in_runs(const struct matrix *matrix, int rows, int columns)
{
    bool by_columns = matrix->row_step == 1;
    int64_t counts = matrix->offset | matrix->batch_step |
                     (by_columns ? rows | matrix->column_step : columns | matrix->row_step);
    return !matrix->listed && (by_columns || matrix->column_step == 1) && counts % UNIT_RUN == 0 &&
           (uintptr_t)matrix->data % (UNIT_RUN * sizeof(uint16_t)) == 0;
}

static bool suits_units(const struct product *product)
{
    return element_size(product->a.type) == sizeof(uint16_t) &&
           lies_in_runs(&product->a, product->m, product->k) &&
           lies_in_runs(&product->b, product->k, product->n) &&
           ptx2gcn_cuda_has_matrix_units(ptx2gcn_cuda_device(), product->a.type == ELEMENT_F16);
}

static enum job choose_job(const struct product *product, int batch_count, int processors)
{
    if (product->n == 1)
        return JOB_VECTOR;
    if ((product->m > SMALL_TILE || product->n > SMALL_TILE) && suits_units(product))
        return JOB_UNITS_NN + 2 * (product->a.row_step != 1) + (product->b.row_step != 1);
    bool large = element_size(element_sum(product->a.type)) <= sizeof(float) &&
                 product->m > SMALL_TILE && product->n > SMALL_TILE &&
                 count_blocks(JOB_LARGE, product) >= divide_up(processors, batch_count);
    return large ? JOB_LARGE : JOB_SMALL;
}

static int add_up(struct product product, struct batch batch)
{
    int64_t blocks = divide_up((int64_t)product.m * product.n, BLOCK_THREADS);
    return launch_product(JOB_COMBINE, product, blocks, batch);
}

/* A kernel that met a null pointer would end the process. Device scalars may make one harmless. */
static int check_addresses(const struct product *product, bool factors)
{
    bool reads_a = product->k && !product->alpha.device && !scalar_is(&product->alpha, 0);
    bool reads_c = !product->beta.device && !scalar_is(&product->beta, 0);
    REQUIRE(product->d.data && (product->c.data || !reads_c));
    REQUIRE(!reads_a || (product->a.data && (product->b.data || !factors)));
    return 0;
}

int product_add(struct product product, struct batch batch)
{
    if (!product.m || !product.n || !batch.count)
        return 0;
    product.k = 1;
    TRY(check_addresses(&product, false));
    return add_up(product, batch);
}

/* Each part sums a run of the terms, and a second kernel adds the parts in a fixed order. */
static int run_in_parts(enum job job, struct product product, int parts, CUdeviceptr scratch,
                        CUstream stream)
{
    enum element type = element_sum(product.a.type);
    struct product part = {.a = product.a, .b = product.b, .m = product.m, .n = product.n};
    part.a.batch_step = part.b.batch_step = 0;
    part.d = (struct matrix){.data = (void *)scratch, .type = type, .row_step = 1};
    part.d.column_step = product.m;
    part.d.batch_step = (int64_t)product.m * product.n;
    part.alpha = scalar_of(1, type);
    part.beta = scalar_of(0, type);
    part.k = product.k;
    part.k_share = divide_up(divide_up(product.k, parts), TILE_SIDE) * TILE_SIDE;
    part.sharers = product.sharers;

    product.a = product.b = part.d;
    product.k = divide_up(part.k, part.k_share);
    TRY(launch_product(job, part, count_blocks(job, &part), (struct batch){stream, product.k}));
    return add_up(product, (struct batch){stream, 1});
}

/* A long sum with few results would leave most of the GPU idle. The parts need memory, which a
 * captured graph would have to own, and must not read A and B if alpha is zero. */
static int count_parts(const struct product *product, int64_t blocks, struct batch batch,
                       int processors)
{
    int64_t useful = processors * BLOCKS_PER_MULTIPROCESSOR / blocks;
    int parts = product->k / LEAST_SHARE < useful ? product->k / LEAST_SHARE : useful, capturing;
    bool simple = batch.count == 1 && !product->a.listed && !product->b.listed &&
                  !product->alpha.device && !scalar_is(&product->alpha, 0);
    return parts > 1 && simple && !cuStreamIsCapturing(batch.stream, &capturing) && !capturing
               ? parts
               : 1;
}

int product_run(struct product product, struct batch batch)
{
    if (!product.m || !product.n || !batch.count)
        return 0;
    TRY(check_addresses(&product, true));
    if (ptx2gcn_cuda_activate())
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (product.n > 1 && (product.m == 1 || product.d.row_step != 1))
        product = transpose(product);
    product.sharers = choose_sharers(&product);
    int processors = multiprocessors();
    enum job job = choose_job(&product, batch.count, processors);
    int64_t blocks = count_blocks(job, &product);

    int parts = count_parts(&product, blocks, batch, processors);
    size_t bytes = element_size(element_sum(product.a.type)) * product.m * product.n * parts;
    CUdeviceptr scratch;
    if (parts == 1 || cuMemAllocAsync(&scratch, bytes, batch.stream))
        return launch_product(job, product, blocks, batch);
    int status = run_in_parts(job, product, parts, scratch, batch.stream);
    cuMemFreeAsync(scratch, batch.stream);
    return status;
}
