/* From a finished sum to an element of D. Only the type of the sums is compiled in. */
#pragma once

#include "blas/kernels/device.h"

/* Sums in single precision also serve the 16-bit types. */
template <class Sum> DEVICE bool is_narrow(element type)
{
    return __is_same(Sum, f32) && type != ELEMENT_F32;
}

template <class Sum> DEVICE Sum widen(uint16_t bits, element type)
{
    if (type == ELEMENT_F16)
        return (f32) __builtin_bit_cast(f16, bits);
    return __builtin_bit_cast(f32, (uint32_t)bits << 16);
}

template <class Sum> DEVICE Sum value_of(const scalar &of)
{
    if (is_narrow<Sum>(of.type))
        return widen<Sum>(of.device ? *(const GLOBAL uint16_t *)of.device : of.bytes[0], of.type);
    Sum value;
    __builtin_memcpy(&value, of.bytes, sizeof value);
    return of.device ? *(const GLOBAL Sum *)of.device : value;
}

/* One column of a matrix, from some row on, whose type is known only at run time. */
template <class Sum> struct cursor {
    GLOBAL char *address;
    int64_t row_bytes;
    element type;

    __attribute__((device)) cursor(const matrix &of, int row, int column) : type(of.type)
    {
        int64_t size = is_narrow<Sum>(type) ? sizeof(f16) : sizeof(Sum);
        matrix start = of;
        start.offset = start.batch_step = 0;
        address = origin<char>(start) + size * (of.offset + BATCH * of.batch_step +
                                                row * of.row_step + column * of.column_step);
        row_bytes = size * of.row_step;
    }

    __attribute__((device)) Sum load(int row) const
    {
        GLOBAL char *place = address + row * row_bytes;
        return is_narrow<Sum>(type) ? widen<Sum>(*(GLOBAL uint16_t *)place, type)
                                    : *(GLOBAL Sum *)place;
    }

    __attribute__((device)) void store(int row, Sum value) const
    {
        GLOBAL char *place = address + row * row_bytes;
        if (!is_narrow<Sum>(type))
            *(GLOBAL Sum *)place = value;
        else if (type == ELEMENT_F16)
            *(GLOBAL f16 *)place = (f32)value;
        else
            *(GLOBAL bf16 *)place = (f32)value;
    }
};

/* cuBLASLt's GELU is the approximation by tanh, here in the form x / (1 + e^-2u). */
DEVICE f32 gelu(f32 x)
{
    constexpr f32 scale = -2 * 0.7978845608 * 1.4426950409;
    f32 power = __nvvm_ex2_approx_f(scale * x * (1 + 0.044715f * x * x));
    return x * __nvvm_rcp_approx_ftz_f(1 + power);
}

/* Multiplying by a complex 1 would turn the other part of an infinity into NaN. */
template <class Sum> DEVICE Sum scaled(Sum factor, Sum value)
{
    return is_complex<Sum> && factor == 1 ? value : factor * value;
}

/* Writes up to COUNT elements of a column, STEP rows apart. As in BLAS, a zero beta means that C is
 * not read. */
template <int STEP, class Sum, int COUNT>
DEVICE void write_results(const product &p, Sum (&sums)[COUNT], Sum alpha, Sum beta, int row,
                          int column)
{
    int rows = column < p.n ? p.m - row : 0;
    auto each = [&](auto action) {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            if (i * STEP < rows)
                action(sums[i], i * STEP);
    };
#pragma unroll
    for (Sum &sum : sums)
        sum = scaled(alpha, sum);
    if (beta != 0) {
        cursor<Sum> c(p.c, row, column);
        each([&](Sum &sum, int at) { sum += scaled(beta, conjugate(c.load(at), p.c.conjugate)); });
    }
    if (p.bias.data) {
        cursor<Sum> bias(p.bias, row, column);
        each([&](Sum &sum, int at) { sum += bias.load(at); });
    }
    if constexpr (!is_complex<Sum>)
        if (p.activation == ACTIVATION_RELU)
#pragma unroll
            for (Sum &sum : sums)
                sum = sum < 0 ? 0 : sum;
    if constexpr (__is_same(Sum, f32))
        if (p.activation == ACTIVATION_GELU)
#pragma unroll
            for (Sum &sum : sums)
                sum = gelu(sum);
    cursor<Sum> d(p.d, row, column);
    each([&](Sum sum, int at) { d.store(at, sum); });
}

/* Shifting the sums keeps them in registers without unrolling this long loop. */
template <int STEP, class Sum, int COLUMNS, int COUNT, class Column>
DEVICE void write_columns(const product &p, Sum (&sums)[COLUMNS][COUNT], Sum alpha, int row,
                          Column column)
{
    Sum beta = value_of<Sum>(p.beta);
    for (int done = 0; done < COLUMNS; done++) {
        write_results<STEP>(p, sums[0], alpha, beta, row, column(done));
#pragma unroll
        for (int j = 1; j < COLUMNS; j++)
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                sums[j - 1][i] = sums[j][i];
    }
}
