/* Triangular systems and factorisations, as LAPACK's unblocked routines define them. A block takes
 * one matrix, or some columns of one. */
#pragma once

#include "blas/kernels/device.h"

template <class T> DEVICE auto real_part(T value)
{
    return __real__ value;
}

/* LAPACK's measure of a pivot. */
template <class T> DEVICE auto magnitude(T value)
{
    return __builtin_elementwise_abs(real_part(value)) +
           __builtin_elementwise_abs((decltype(real_part(value)))__imag__ value);
}

/* Scaling keeps the square of a complex divisor in range. */
template <class T> DEVICE T quotient(T dividend, T divisor)
{
    if constexpr (is_complex<T>)
        return dividend / magnitude(divisor) / (divisor / magnitude(divisor));
    return dividend / divisor;
}

template <class T> DEVICE void swap_rows(view<T> of, int first, int second, int column)
{
    T value = of(first, column);
    of(first, column) = of(second, column);
    of(second, column) = value;
}

template <class T> DEVICE void substitute(const triangle &p)
{
    int column = BLOCK * SOLVE_THREADS + THREAD;
    view<T> a = view_of<T>(p.a), b = view_of<T>(p.b);
    for (int done = 0; column < p.n && done < p.m; done++) {
        int row = p.upper ? p.m - 1 - done : done, first = p.upper ? row + 1 : 0;
        T rest = b(row, column);
        for (int i = first; i < first + done; i++)
            rest -= conjugate<T>(a(row, i), p.a.conjugate) * b(i, column);
        b(row, column) = p.unit ? rest : quotient(rest, conjugate<T>(a(row, row), p.a.conjugate));
    }
}

/* The first row, from the diagonal down, with the column's largest element. */
template <class T> DEVICE int find_pivot(view<T> a, int rows, int column)
{
    auto better = [&](int x, int y) {
        auto at_x = magnitude<T>(a(x, column)), at_y = magnitude<T>(a(y, column));
        return at_y > at_x || (at_y == at_x && y < x) ? y : x;
    };
    int best = column;
    for (int row = column + THREAD; row < rows; row += SOLVE_THREADS)
        best = better(best, row);
    return reduce(best, THREAD, SOLVE_THREADS, 1, better);
}

template <class T> DEVICE void factor_lu(const factors &p)
{
    view<T> a = view_of<T>(p.a);
    int singular_at = 0;
    for (int step = 0; step < p.n; step++) {
        __syncthreads();
        if (p.record) {
            int row = find_pivot(a, p.n, step);
            ((GLOBAL int *)p.record)[(int64_t)BATCH * p.n + step] = row + 1;
            for (int column = THREAD; column < p.n; column += SOLVE_THREADS)
                swap_rows(a, step, row, column);
            __syncthreads();
        }
        T pivot = a(step, step);
        if (pivot == 0 && !singular_at)
            singular_at = step + 1;
        for (int row = step + 1 + THREAD; pivot != 0 && row < p.n; row += SOLVE_THREADS) {
            T factor = a(row, step) = quotient<T>(a(row, step), pivot);
            for (int column = step + 1; column < p.n; column++)
                a(row, column) -= factor * a(step, column);
        }
    }
    if (p.info)
        ((GLOBAL int *)p.info)[BATCH] = singular_at;
}

/* Applies LU's row swaps to B. */
template <class T> DEVICE void permute(const factors &p)
{
    int column = BLOCK * SOLVE_THREADS + THREAD;
    const GLOBAL int *swaps = (const GLOBAL int *)p.record + (int64_t)BATCH * p.n;
    for (int done = 0; column < p.sides && done < p.n; done++) {
        int row = p.backwards ? p.n - 1 - done : done;
        swap_rows(view_of<T>(p.b), row, swaps[row] - 1, column);
    }
}

/* Turns a column, from the diagonal down, into the reflection that clears it below the diagonal.
 * Returns the reflection's factor. */
template <class T> DEVICE T make_reflection(view<T> a, int rows, int step)
{
    using real = decltype(real_part(T()));
    T diagonal = a(step, step);
    real scale = 0, squares = 0;
    for (int row = step + 1 + THREAD; row < rows; row += SOLVE_THREADS)
        scale = -least(-scale, -magnitude<T>(a(row, step)));
    scale = reduce(scale, THREAD, SOLVE_THREADS, 1, [](real x, real y) { return -least(-x, -y); });
    if (scale == 0 && diagonal == real_part(diagonal))
        return 0;

    scale += magnitude(diagonal);
    for (int row = step + THREAD; row < rows; row += SOLVE_THREADS) {
        T value = a(row, step) / scale;
        squares += real_part(value * conjugate(value));
    }
    squares = reduce(squares, THREAD, SOLVE_THREADS, 1, [](real x, real y) { return x + y; });
    real length = __builtin_elementwise_copysign(scale * __builtin_elementwise_sqrt(squares),
                                                 -real_part(diagonal));
    for (int row = step + THREAD; row < rows; row += SOLVE_THREADS)
        a(row, step) = row == step ? (T)length : quotient<T>(a(row, step), diagonal - length);
    return (length - diagonal) / length;
}

/* B, if there is one, is multiplied by the inverse of Q on the way. */
template <class T> DEVICE void factor_qr(const factors &p)
{
    view<T> a = view_of<T>(p.a), b = p.sides ? view_of<T>(p.b) : a;
    int singular_at = 0;
    for (int step = 0; step < least(p.m, p.n); step++) {
        T factor = make_reflection(a, p.m, step);
        __syncthreads();
        if (p.record)
            ((GLOBAL T *)((void *const GLOBAL *)p.record)[BATCH])[step] = factor;
        if (a(step, step) == 0 && !singular_at)
            singular_at = step + 1;
        for (int each = step + 1 + THREAD; each < p.n + p.sides; each += SOLVE_THREADS) {
            view<T> of = each < p.n ? a : b;
            int column = each < p.n ? each : each - p.n;
            T weight = of(step, column);
            for (int row = step + 1; row < p.m; row++)
                weight += conjugate<T>(a(row, step)) * of(row, column);
            weight *= conjugate(factor);
            of(step, column) -= weight;
            for (int row = step + 1; row < p.m; row++)
                of(row, column) -= weight * a(row, step);
        }
        __syncthreads();
    }
    if (p.info)
        ((GLOBAL int *)p.info)[BATCH] = singular_at;
}
