/* Finding and launching the kernels of kernels/blas.cu. */
#include "blas/blas.h"

#include "os/library.h"
#include "os/lock.h"
#include "ptx2gcn/embedded.h"
#include "support/memory.h"

#include <stdio.h>
#include <string.h>

enum { MAX_GRID_Y = 65535 };

static const struct {
    const char *name;
    unsigned threads;
} JOBS[JOB_COUNT] = {
    [JOB_SMALL] = {"small", BLOCK_THREADS},           [JOB_LARGE] = {"large", BLOCK_THREADS},
    [JOB_UNITS_NN] = {"units_nn", BLOCK_THREADS},     [JOB_UNITS_NT] = {"units_nt", BLOCK_THREADS},
    [JOB_UNITS_TN] = {"units_tn", BLOCK_THREADS},     [JOB_UNITS_TT] = {"units_tt", BLOCK_THREADS},
    [JOB_VECTOR] = {"vector", BLOCK_THREADS},         [JOB_COMBINE] = {"combine", BLOCK_THREADS},
    [JOB_SUBSTITUTE] = {"substitute", SOLVE_THREADS}, [JOB_LU] = {"lu", SOLVE_THREADS},
    [JOB_PERMUTE] = {"permute", SOLVE_THREADS},       [JOB_QR] = {"qr", SOLVE_THREADS},
};

/* A program that was built with the toolchain file carries them, compiled. */
extern ptx2gcn_embedded ptx2gcn_blas_kernels __attribute__((weak, visibility("default")));

static CUlibrary library;
static _Atomic CUkernel kernels[JOB_COUNT][ELEMENT_LIMIT];

static void load_library(void)
{
    if (&ptx2gcn_blas_kernels) {
        cuLibraryLoadData(&library, ptx2gcn_blas_kernels.data);
        return;
    }
    /* The PTX is a file of its own, so that `ptx2gcn precompile` reads the very same text. */
    const char *self = os_library_path(&library), *slash = strrchr(self, '/');
    char *path = xformat("%.*s../blas.ptx", slash ? (int)(slash + 1 - self) : 0, self);
    if (cuLibraryLoadFromFile(&library, path))
        fprintf(stderr, "ptx2gcn: error: cannot read %s; this installation is incomplete\n", path);
    free(path);
}

static CUkernel find_kernel(enum job job, enum element type)
{
    static struct os_once loaded;
    CUkernel kernel = kernels[job][type];
    if (kernel)
        return kernel;
    os_once(&loaded, load_library);
    char name[32];
    snprintf(name, sizeof name, "blas_%s_%s", JOBS[job].name, element_name(type));
    if (!cuLibraryGetKernel(&kernel, library, name))
        kernels[job][type] = kernel;
    return kernel;
}

/* Launches for as much of the batch as one grid holds, and takes that off it. */
static int launch(enum job job, enum element type, void *argument, int64_t blocks,
                  struct batch *batch)
{
    int count = batch->count < MAX_GRID_Y ? batch->count : MAX_GRID_Y;
    batch->count -= count;
    if (!blocks)
        return 0;
    if (blocks > UINT32_MAX / JOBS[job].threads)
        return BLAS_LACKS("a BLAS operation on a matrix this large");
    CUkernel kernel = ptx2gcn_cuda_activate() ? NULL : find_kernel(job, type);
    return !kernel || cuLaunchKernel((CUfunction)kernel, blocks, count, 1, JOBS[job].threads, 1, 1,
                                     0, batch->stream, &argument, NULL)
               ? CUBLAS_STATUS_EXECUTION_FAILED
               : 0;
}

static void *skip_grid(const void *array, size_t bytes_each)
{
    return array ? (char *)array + MAX_GRID_Y * bytes_each : NULL;
}

static void skip_matrices(struct matrix *matrix)
{
    matrix->data = skip_grid(matrix->data, matrix->listed ? sizeof(void *) : 0);
    matrix->offset += MAX_GRID_Y * matrix->batch_step;
}

int launch_product(enum job job, struct product product, int64_t blocks, struct batch batch)
{
    while (batch.count) {
        TRY(launch(job, product.a.type, &product, blocks, &batch));
        skip_matrices(&product.a);
        skip_matrices(&product.b);
        skip_matrices(&product.c);
        skip_matrices(&product.d);
        skip_matrices(&product.bias);
    }
    return 0;
}

int launch_triangle(struct triangle triangle, int64_t blocks, struct batch batch)
{
    REQUIRE(!blocks || !batch.count || (triangle.a.data && triangle.b.data));
    while (batch.count) {
        TRY(launch(JOB_SUBSTITUTE, triangle.a.type, &triangle, blocks, &batch));
        skip_matrices(&triangle.a);
        skip_matrices(&triangle.b);
    }
    return 0;
}

int launch_factors(enum job job, struct factors factors, int64_t blocks, struct batch batch)
{
    size_t record_bytes = job == JOB_QR ? sizeof(void *) : factors.n * sizeof(int);
    REQUIRE(!factors.n || !batch.count || (factors.a.data && (factors.b.data || !factors.sides)));
    while (batch.count) {
        TRY(launch(job, factors.a.type, &factors, blocks, &batch));
        skip_matrices(&factors.a);
        skip_matrices(&factors.b);
        factors.record = skip_grid(factors.record, record_bytes);
        factors.info = skip_grid(factors.info, sizeof(int));
    }
    return 0;
}
