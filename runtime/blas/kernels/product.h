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
    /* The padding spreads a store's terms over the banks. */
    using tile = Sum[TILE_SIDE][TILE_SIDE * COUNT + 4];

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
            UNROLLED for (int i = 0; i < COUNT; i++) held[i] = next[i * TILE_SIDE * line_step];
        } else {
            int lines = term < terms_left ? lines_left : 0;
            UNROLLED for (int i = 0; i < COUNT; i++) held[i] =
                i * TILE_SIDE < lines ? next[i * TILE_SIDE * line_step] : In(0);
        }
        next += TILE_SIDE * term_step;
    }

    /* Each run of four of a thread's lines is one wide access, next to its neighbour's. */
    static __attribute__((device)) int place(int line, int i)
    {
        return i / 4 * 4 * TILE_SIDE + line * 4 + i % 4;
    }

    __attribute__((device)) void deliver(tile &to) const
    {
        UNROLLED for (int i = 0; i < COUNT; i++) to[term][place(line, i)] =
            conjugate((Sum)held[i], conjugated);
    }
};

/* A block computes a square of SIDE by SIDE results. */
template <class In, class Sum, int SIDE> DEVICE void multiply_tiles(const product &p)
{
    constexpr int COUNT = SIDE / TILE_SIDE;
    using carrier = carrier<In, Sum, COUNT>;
    SHARED __attribute__((aligned(16))) typename carrier::tile a_tile, b_tile;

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
        ROLLED for (int remaining = terms.count; remaining > 0;)
        {
            __syncthreads();
            a.deliver(a_tile);
            b.deliver(b_tile);
            __syncthreads();
            /* These loads complete behind the arithmetic. */
            if ((remaining -= TILE_SIDE) > 0) {
                a.fetch(remaining);
                b.fetch(remaining);
            }
            _Pragma("unroll 4") for (int term = 0; term < TILE_SIDE; term++)
                UNROLLED for (int j = 0; j < COUNT; j++) UNROLLED for (int i = 0; i < COUNT; i++)
                    sums[j][i] +=
                a_tile[term][carrier::place(row, i)] * b_tile[term][carrier::place(column, j)];
        }
    }

    /* Shifting the sums keeps them in registers without unrolling this long loop. */
    Sum beta = value_of<Sum>(p.beta);
    ROLLED for (int done = 0; done < SIDE && left + done < p.n; done += TILE_SIDE)
    {
        write_results<TILE_SIDE>(p, sums[0], alpha, beta, top + row, left + column + done);
        UNROLLED for (int j = 1; j < COUNT; j++) UNROLLED for (int i = 0; i < COUNT; i++)
            sums[j - 1][i] = sums[j][i];
    }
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
        _Pragma("unroll 4") for (int left = (terms.count - member - 1U) / p.sharers + 1; left--;)
        {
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
    ROLLED for (int i = 0; alpha != 0 && i < p.k; i++)
    {
        Sum term = (&view_of<Sum>(p.a)(row, column))[i * p.b.batch_step];
        sum[0] += conjugate(term, p.a.conjugate);
    }
    write_results<1>(p, sum, alpha, value_of<Sum>(p.beta), row, column);
}
