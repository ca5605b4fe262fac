/* Matrix products. */
#pragma once

#include "blas/kernels/result.h"

struct terms {
    int first, count;
};

/* As in BLAS, a zero alpha means that A and B are not read. */
template <class Sum> DEVICE terms terms_of(const product &p, Sum alpha)
{
    int first = BATCH * p.k_share;
    return {first, alpha == 0 ? 0 : p.k_share ? least(p.k_share, p.k - first) : p.k};
}

/* Carries a tile of A's rows or B's columns, here called lines, through registers into shared
 * memory. A thread takes one term of COUNT lines that are TILE_SIDE apart, and neighbouring threads
 * take whatever is adjacent in memory. */
template <class In, class Sum, int COUNT> struct carrier {
    /* Four of a thread's lines are one wide access, next to its neighbour's. The padding spreads a
     * store's terms over the banks. */
    struct alignas(16) quad {
        Sum lines[4];
    };
    using tile = quad[TILE_SIDE][TILE_SIDE * COUNT / 4 + 1];

    const GLOBAL In *next;
    int64_t line_step, term_step;
    int line, term, lines_left;
    bool whole, conjugated;
    In held[COUNT];

    __attribute__((device)) carrier(const matrix &of, int64_t line_step, int64_t term_step,
                                    int first_line, int lines, int first_term)
        : line_step(line_step), term_step(term_step), conjugated(of.conjugate)
    {
        unsigned low = (unsigned)THREAD % TILE_SIDE, high = (unsigned)THREAD / TILE_SIDE;
        line = term_step == 1 ? high : low;
        term = term_step == 1 ? low : high;
        next = origin<In>(of) + (first_line + line) * line_step + (first_term + term) * term_step;
        lines_left = lines - first_line - line;
        whole = lines - first_line >= TILE_SIDE * COUNT;
    }

    __attribute__((device)) void fetch(int terms_left)
    {
        if (whole && terms_left >= TILE_SIDE) {
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                held[i] = next[i * TILE_SIDE * line_step];
        } else {
            int lines = term < terms_left ? lines_left : 0;
#pragma unroll
            for (int i = 0; i < COUNT; i++)
                held[i] = i * TILE_SIDE < lines ? next[i * TILE_SIDE * line_step] : In(0);
        }
        next += TILE_SIDE * term_step;
    }

    __attribute__((device)) void deliver(tile &to) const
    {
#pragma unroll
        for (int i = 0; i < COUNT; i++)
            to[term][i / 4 * TILE_SIDE + line].lines[i % 4] = conjugate((Sum)held[i], conjugated);
    }

    static __attribute__((device)) Sum read(const tile &from, int term, int line, int i)
    {
        quad four = from[term][i / 4 * TILE_SIDE + line];
        return four.lines[i % 4];
    }
};

/* A block computes a square of SIDE by SIDE results. */
template <class In, class Sum, int SIDE> DEVICE void multiply_tiles(const product &p)
{
    constexpr int COUNT = SIDE / TILE_SIDE;
    using carrier = carrier<In, Sum, COUNT>;
    SHARED typename carrier::tile a_tile, b_tile;

    unsigned tiles_down = (p.m - 1U) / SIDE + 1;
    int top = BLOCK % tiles_down * SIDE, left = BLOCK / tiles_down * SIDE;
    int row = (unsigned)THREAD % TILE_SIDE, column = (unsigned)THREAD / TILE_SIDE;
    Sum alpha = value_of<Sum>(p.alpha), sums[COUNT][COUNT] = {};
    terms terms = terms_of(p, alpha);
    if (terms.count) {
        carrier a(p.a, p.a.row_step, p.a.column_step, top, p.m, terms.first);
        carrier b(p.b, p.b.column_step, p.b.row_step, left, p.n, terms.first);
        a.fetch(terms.count);
        b.fetch(terms.count);
        for (int remaining = terms.count; remaining > 0;) {
            __syncthreads();
            a.deliver(a_tile);
            b.deliver(b_tile);
            __syncthreads();
            /* These loads complete behind the arithmetic. */
            if ((remaining -= TILE_SIDE) > 0) {
                a.fetch(remaining);
                b.fetch(remaining);
            }
#pragma unroll 4
            for (int term = 0; term < TILE_SIDE; term++)
#pragma unroll
                for (int j = 0; j < COUNT; j++)
#pragma unroll
                    for (int i = 0; i < COUNT; i++)
                        sums[j][i] += carrier::read(a_tile, term, row, i) *
                                      carrier::read(b_tile, term, column, j);
        }
    }
    write_columns<TILE_SIDE>(p, sums, alpha, top + row,
                             [=](int j) { return left + column + j * TILE_SIDE; });
}

/* For a single column of results, which is bound by the reading of A. */
template <class In, class Sum> DEVICE void multiply_vector(const product &p)
{
    unsigned rows = BLOCK_THREADS / p.sharers;
    bool along_rows = p.a.column_step == 1;
    int member = along_rows ? THREAD & (p.sharers - 1) : THREAD / rows;
    int row = BLOCK * rows + (along_rows ? THREAD / (unsigned)p.sharers : THREAD & (rows - 1));
    Sum alpha = value_of<Sum>(p.alpha), sum[1] = {};
    terms terms = terms_of(p, alpha);
    if (row < p.m && member < terms.count) {
        const GLOBAL In *a = &view_of<In>(p.a)(row, terms.first + member);
        const GLOBAL In *b = &view_of<In>(p.b)(terms.first + member, 0);
#pragma unroll 4
        for (int left = (terms.count - member - 1U) / p.sharers + 1; left--;) {
            sum[0] += conjugate((Sum)*a, p.a.conjugate) * conjugate((Sum)*b, p.b.conjugate);
            a += p.sharers * p.a.column_step;
            b += p.sharers * p.b.row_step;
        }
    }
    sum[0] = reduce(sum[0], member, p.sharers, along_rows ? 1 : rows,
                    [](Sum x, Sum y) { return x + y; });
    if (!member)
        write_results<1>(p, sum, alpha, value_of<Sum>(p.beta), row, 0);
}

/* In place of A B, the sum of K matrices that start at A and lie B's batch step apart. */
template <class Sum> DEVICE void combine(const product &p)
{
    uint64_t index = (uint64_t)BLOCK * BLOCK_THREADS + THREAD;
    if (index >= (uint64_t)p.m * p.n)
        return;
    int column = index / p.m, row = index % p.m;
    Sum alpha = value_of<Sum>(p.alpha), sum[1] = {};
    for (int i = 0; (alpha != 0 || p.scaling) && i < p.k; i++) {
        Sum term =
            conjugate<Sum>((&view_of<Sum>(p.a)(row, column))[i * p.b.batch_step], p.a.conjugate);
        sum[0] = i ? sum[0] + term : term; /* a copy keeps the sign of a zero */
    }
    write_results<1>(p, sum, alpha, value_of<Sum>(p.beta), row, column);
}
