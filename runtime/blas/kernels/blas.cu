/* The kernels behind cuBLAS and cuBLASLt, each named after its job and its element type. Clang
 * turns them into PTX, which reaches the GPU through the kernel store like any application's. */
#include "blas/kernels/product.h"
#include "blas/kernels/solve.h"
#include "blas/kernels/units.h"

#define DEFINE(name, threads, argument, ...) \
    KERNEL(threads) blas_##name(argument p)  \
    {                                        \
        __VA_ARGS__(p);                      \
    }

#define PRODUCTS(In, Sum)                                                           \
    DEFINE(small_##In, BLOCK_THREADS, product, multiply_tiles<In, Sum, SMALL_TILE>) \
    DEFINE(vector_##In, BLOCK_THREADS, product, multiply_vector<In, Sum>)

/* Wider sums would not fit in the registers. */
#define NARROW_PRODUCTS(In, Sum) \
    PRODUCTS(In, Sum)            \
    DEFINE(large_##In, BLOCK_THREADS, product, multiply_tiles<In, Sum, LARGE_TILE>)

/* The letters are BLAS's operations on A and B. */
#define UNIT_PRODUCTS(In)                                                              \
    DEFINE(units_nn_##In, BLOCK_THREADS, product, multiply_on_units<In, false, true>)  \
    DEFINE(units_nt_##In, BLOCK_THREADS, product, multiply_on_units<In, false, false>) \
    DEFINE(units_tn_##In, BLOCK_THREADS, product, multiply_on_units<In, true, true>)   \
    DEFINE(units_tt_##In, BLOCK_THREADS, product, multiply_on_units<In, true, false>)

#define ALGEBRA(T)                                                 \
    DEFINE(combine_##T, BLOCK_THREADS, product, combine<T>)        \
    DEFINE(substitute_##T, SOLVE_THREADS, triangle, substitute<T>) \
    DEFINE(lu_##T, SOLVE_THREADS, factors, factor_lu<T>)           \
    DEFINE(permute_##T, SOLVE_THREADS, factors, permute<T>)        \
    DEFINE(qr_##T, SOLVE_THREADS, factors, factor_qr<T>)

UNIT_PRODUCTS(f16)
UNIT_PRODUCTS(bf16)
NARROW_PRODUCTS(f16, f32)
NARROW_PRODUCTS(bf16, f32)
NARROW_PRODUCTS(f32, f32)
NARROW_PRODUCTS(i8, i32)
PRODUCTS(f64, f64)
PRODUCTS(c32, c32)
PRODUCTS(c64, c64)
DEFINE(combine_i32, BLOCK_THREADS, product, combine<i32>)
ALGEBRA(f32)
ALGEBRA(f64)
ALGEBRA(c32)
ALGEBRA(c64)
