/* Products of 16-bit matrices on a GPU's matrix units, through PTX's mma. */
#pragma once

#include "blas/kernels/product.h"

typedef uint32_t run __attribute__((ext_vector_type(4))); /* UNIT_RUN elements */

constexpr int UNIT_TERMS = 32, STAGE_RUNS = LARGE_TILE * (UNIT_TERMS / UNIT_RUN + 1);
/* Each of a block's eight warps computes such a part of the tile. */
constexpr int WARP_ROWS = 64, WARP_COLUMNS = 32;

/* Like `carrier`, but it moves whole runs of adjacent elements, and leaves them as they lie in
 * memory: along the terms, or else along the lines. Each row of runs is padded by one. */
template <bool ALONG_TERMS> struct stager {
    static constexpr int WIDTH = (ALONG_TERMS ? UNIT_TERMS : LARGE_TILE) / UNIT_RUN;
    static constexpr int ROWS_AT_ONCE = BLOCK_THREADS / WIDTH;
    static constexpr int RUNS_HELD = LARGE_TILE * UNIT_TERMS / UNIT_RUN / BLOCK_THREADS;

    run *stage;
    const GLOBAL uint16_t *next;
    int64_t leading;
    int row, place, lines_left;
    run held[RUNS_HELD];

    __attribute__((device)) stager(run *stage, const matrix &of, int64_t line_step,
                                   int64_t term_step, int first_line, int lines, int first_term)
        : stage(stage), leading(ALONG_TERMS ? line_step : term_step), row((unsigned)THREAD / WIDTH),
          place((unsigned)THREAD % WIDTH), lines_left(lines - first_line)
    {
        next = origin<uint16_t>(of) + first_line * line_step + first_term * term_step +
               row * leading + place * UNIT_RUN;
    }

    __attribute__((device)) void fetch(int terms_left)
    {
        int rows = ALONG_TERMS ? lines_left : terms_left;
        bool inside = place * UNIT_RUN < (ALONG_TERMS ? terms_left : lines_left);
#pragma unroll
        for (int i = 0; i < RUNS_HELD; i++)
            held[i] = inside && row + i * ROWS_AT_ONCE < rows
                          ? *(const GLOBAL run *)(next + i * ROWS_AT_ONCE * leading)
                          : run(0);
        next += UNIT_TERMS * (ALONG_TERMS ? 1 : leading);
    }

    __attribute__((device)) void deliver() const
    {
#pragma unroll
        for (int i = 0; i < RUNS_HELD; i++)
            stage[(row + i * ROWS_AT_ONCE) * (WIDTH + 1) + place] = held[i];
    }

    /* Four tiles of 8 lines by 8 terms. Each group of eight lanes says where one of them starts. */
    __attribute__((device)) run fragment(unsigned line, unsigned term) const
    {
        unsigned lane = THREAD & 7;
        run *start = ALONG_TERMS ? stage + (line + lane) * (WIDTH + 1) + term / UNIT_RUN
                                 : stage + (term + lane) * (WIDTH + 1) + line / UNIT_RUN;
        uint32_t address = (uintptr_t)(__attribute__((address_space(3))) run *)start;
        uint32_t a, b, c, d;
#define LOAD(modifier)                                                                       \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 {%0,%1,%2,%3}, [%4];" \
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)                                        \
                 : "r"(address)                                                              \
                 : "memory")
        if constexpr (ALONG_TERMS)
            LOAD("");
        else
            LOAD(".trans");
#undef LOAD
        return {a, b, c, d};
    }
};

/* Adds 16 rows by 8 columns to a lane's two rows in each of its two columns. */
template <class In> DEVICE void multiply_add(f32 *left, f32 *right, run a, uint32_t b0, uint32_t b1)
{
#define MMA(type)                                                               \
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 " \
                 "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"        \
                 : "+f"(left[0]), "+f"(right[0]), "+f"(left[1]), "+f"(right[1]) \
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1))
    if constexpr (__is_same(In, f16))
        MMA("f16");
    else
        MMA("bf16");
#undef MMA
}

/* A_ALONG and B_ALONG say whether the terms are adjacent in memory. */
template <class In, bool A_ALONG, bool B_ALONG> DEVICE void multiply_on_units(const product &p)
{
    SHARED run a_stage[STAGE_RUNS], b_stage[STAGE_RUNS];
    unsigned tiles_down = (p.m - 1U) / LARGE_TILE + 1, lane = THREAD & 31, warp = THREAD >> 5;
    int top = BLOCK % tiles_down * LARGE_TILE, left = BLOCK / tiles_down * LARGE_TILE;
    unsigned row = warp % 2 * WARP_ROWS, column = warp / 2 * WARP_COLUMNS;
    f32 alpha = value_of<f32>(p.alpha), sums[WARP_COLUMNS / 4][WARP_ROWS / 8] = {};
    terms terms = terms_of(p, alpha);
    stager<A_ALONG> a(a_stage, p.a, p.a.row_step, p.a.column_step, top, p.m, terms.first);
    stager<B_ALONG> b(b_stage, p.b, p.b.column_step, p.b.row_step, left, p.n, terms.first);
    a.fetch(terms.count);
    b.fetch(terms.count);
    for (int remaining = terms.count; remaining > 0;) {
        __syncthreads();
        a.deliver();
        b.deliver();
        __syncthreads();
        a.fetch(remaining -= UNIT_TERMS);
        b.fetch(remaining);
#pragma unroll
        for (unsigned term = 0; term < UNIT_TERMS; term += 16) {
            unsigned low = lane & 8, high = lane / 2 & 8;
            run columns[] = {b.fragment(column + high, term + low),
                             b.fragment(column + 16 + high, term + low)};
#pragma unroll
            for (int i = 0; i < WARP_ROWS / 8; i += 2) {
                run rows = a.fragment(row + i * 8 + low, term + high);
#pragma unroll
                for (int j = 0; j < WARP_COLUMNS / 4; j += 2)
                    multiply_add<In>(&sums[j][i], &sums[j + 1][i], rows, columns[j / 4][j % 4],
                                     columns[j / 4][j % 4 + 1]);
            }
        }
    }
    write_columns<8>(p, sums, alpha, top + row + lane / 4,
                     [=](int j) { return left + column + lane % 4 * 2 + j / 2 * 8 + j % 2; });
}
