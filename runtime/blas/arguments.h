/* What the host passes to the BLAS kernels. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Numbered as CUDA's cudaDataType. */
enum element {
    ELEMENT_F32 = 0,
    ELEMENT_F64 = 1,
    ELEMENT_F16 = 2,
    ELEMENT_I8 = 3,
    ELEMENT_C32 = 4,
    ELEMENT_C64 = 5,
    ELEMENT_I32 = 10,
    ELEMENT_BF16 = 14,
    ELEMENT_LIMIT
};

enum activation { ACTIVATION_NONE, ACTIVATION_RELU, ACTIVATION_GELU };

enum {
    BLOCK_THREADS = 256,
    TILE_SIDE = 16,  /* a block is a square of threads, and steps through K by as much */
    SMALL_TILE = 64, /* rows and columns of the result that one block computes */
    LARGE_TILE = 128,
    UNIT_RUN = 8, /* the adjacent elements that the kernels for matrix units load at once */
    SOLVE_THREADS = 64,
};

/* A batch of matrices. The offset and the steps count elements, so a transpose or a part of a
 * matrix is only another view. */
struct matrix {
    const void *data;
    int64_t offset, row_step, column_step, batch_step;
    enum element type;
    bool listed; /* `data` is an array of pointers, one for each matrix */
    bool conjugate;
};

struct scalar {
    const void *device; /* where the value is; NULL if it is in `bytes` */
    uint64_t bytes[2];
    enum element type;
};

/* D = activation(alpha A B + beta C + bias), where A is M by K and B is K by N. */
struct product {
    struct matrix a, b, c, d, bias;
    struct scalar alpha, beta;
    int m, n, k;
    int k_share; /* if not 0, each matrix of the batch sums only its own run of so many terms */
    int sharers; /* for the vector kernel: the threads that sum one result, a power of two */
    enum activation activation;
    bool scaling; /* for a sum of matrices: A counts even if alpha is zero, as in scal */
};

/* Solves A X = B in place, for a triangular M by M matrix A and N columns. */
struct triangle {
    struct matrix a, b;
    int m, n;
    bool upper, unit;
};

/* A factorisation of the M by N matrix A, or its use on the `sides` columns of B. */
struct factors {
    struct matrix a, b;
    void *record; /* LU's row swaps, or QR's list of pointers to reflection factors; may be NULL */
    int *info;
    int m, n, sides;
    bool backwards;
};
