/* What the kernels need of CUDA C++, over Clang's builtins, so that building needs no toolkit. */
#pragma once

#include "blas/arguments.h"

#define DEVICE static inline __attribute__((device, always_inline))
#define SHARED static __attribute__((shared))
#define GLOBAL __attribute__((address_space(1)))
#define KERNEL(threads) extern "C" __attribute__((global, launch_bounds(threads))) void

#define THREAD __nvvm_read_ptx_sreg_tid_x()
#define BLOCK __nvvm_read_ptx_sreg_ctaid_x()
#define BATCH __nvvm_read_ptx_sreg_ctaid_y()

using f16 = _Float16;
using bf16 = __bf16;
using f32 = float;
using f64 = double;
using c32 = _Complex float;
using c64 = _Complex double;
using i8 = int8_t;
using i32 = int32_t;

template <class T> constexpr bool is_complex = __is_same(T, c32) || __is_same(T, c64);

template <class T> DEVICE T least(T a, T b)
{
    return a < b ? a : b;
}

template <class T> DEVICE T conjugate(T value, bool wanted = true)
{
    if constexpr (is_complex<T>)
        __imag__ value = wanted ? -__imag__ value : __imag__ value;
    return value;
}

/* Element (0, 0) of this block's matrix. */
template <class T> DEVICE GLOBAL T *origin(const matrix &of)
{
    const void *data = of.listed ? ((const void *const GLOBAL *)of.data)[BATCH] : of.data;
    return (GLOBAL T *)data + of.offset + BATCH * of.batch_step;
}

template <class T> struct view {
    GLOBAL T *origin;
    int64_t row_step, column_step;

    __attribute__((device)) GLOBAL T &operator()(int row, int column) const
    {
        return origin[row * row_step + column * column_step];
    }
};

template <class T> DEVICE view<T> view_of(const matrix &of)
{
    return {origin<T>(of), of.row_step, of.column_step};
}

/* Leaves in each thread of a group of `count` the combination of all their values. The group's
 * threads are `step` apart, and this one is its `member`. */
template <class T, class Combine>
DEVICE T reduce(T value, int member, int count, int step, Combine combine)
{
    SHARED T values[BLOCK_THREADS];
    __syncthreads();
    values[THREAD] = value;
    for (int half = count / 2; half; half /= 2) {
        __syncthreads();
        if (member < half)
            values[THREAD] = value = combine(value, values[THREAD + half * step]);
    }
    __syncthreads();
    return values[THREAD - member * step];
}
