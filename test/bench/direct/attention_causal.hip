// Causal attention with heads of 32, by 64 threads for 32 queries. Everything is transposed, so
// that a lane has one query and the weights come out in the layout of an input.
#include "tiles.h"

INLINE float other_lane(float x, unsigned distance)
{
    int address = (threadIdx.x % WAVE ^ distance) * 4;
    return __builtin_bit_cast(float,
                              __builtin_amdgcn_ds_bpermute(address, __builtin_bit_cast(int, x)));
}

INLINE Input as_input(Sums weights)
{
    Input input;
    for (unsigned i = 0; i < SUMS; i++)
        if constexpr (INPUTS == 16) {
            float other = other_lane(weights[i], 16);
            input[2 * i] = half(group() ? other : weights[i]);
            input[2 * i + 1] = half(group() ? weights[i] : other);
        } else {
            input[i] = half(weights[i]);
        }
    return input;
}

struct Query {
    unsigned index;
    Input q[2];
    Sums output[2] = {};
    float top = -__builtin_inff(), total = 0;

    INLINE void attend(const half (&keys)[32][40], const half (&values)[32][40], unsigned first)
    {
        constexpr float scale = 0.17677669F * 1.44269504F;
        Sums scores[2] = {};
        float old = top, added = 0;
        for (unsigned t = 0; t < 2; t++) {
            for (unsigned d = 0; d < 2; d++)
                scores[t] = multiply(load_along(&keys[16 * t][16 * d], 40), q[d], scores[t]);
            for (unsigned i = 0; i < SUMS; i++) {
                bool is_seen = first + 16 * t + sum_row(i) <= index;
                scores[t][i] = is_seen ? scores[t][i] * scale : -__builtin_inff();
                top = __builtin_fmaxf(top, scores[t][i]);
            }
        }
        for (unsigned distance = 16; distance < WAVE; distance *= 2)
            top = __builtin_fmaxf(top, other_lane(top, distance));
        float shrink = __builtin_amdgcn_exp2f(old - top);
        output[0] *= shrink;
        output[1] *= shrink;
#pragma unroll
        for (unsigned t = 0; t < 2; t++) {
            for (unsigned i = 0; i < SUMS; i++)
                added += scores[t][i] = __builtin_amdgcn_exp2f(scores[t][i] - top);
            Input weights = as_input(scores[t]);
            for (unsigned d = 0; d < 2; d++)
                output[d] = multiply(load_down(&values[16 * t][16 * d], 40), weights, output[d]);
        }
        total = total * shrink + added;
    }

    INLINE void finish(half *out)
    {
        for (unsigned distance = 16; distance < WAVE; distance *= 2)
            total += other_lane(total, distance);
        float share = __builtin_amdgcn_rcpf(total);
        for (unsigned i = 0; i < 2 * SUMS; i++)
            out[index * 32 + i / SUMS * 16 + sum_row(i % SUMS)] =
                half(output[i / SUMS][i % SUMS] * share);
    }
};

extern "C" __global__ __launch_bounds__(64) void attention_kernel(const half *q, const half *k,
                                                                  const half *v, half *out)
{
    __shared__ __align__(16) half keys[32][40], values[32][40];
    Query queries[WAVE / 32];
    unsigned row = blockIdx.x * 32 + wave() * 16;
    for (Query &query : queries) {
        query.index = row + line();
        for (unsigned d = 0; d < 2; d++)
            query.q[d] = load_along(q + row * 32 + 16 * d, 32);
        row += 16;
    }
    for (unsigned first = 0; first <= blockIdx.x * 32; first += 32) {
        __syncthreads();
        stage<64, 32, 32>(keys, k + first * 32, 32);
        stage<64, 32, 32>(values, v + first * 32, 32);
        __syncthreads();
#pragma unroll
        for (Query &query : queries)
            query.attend(keys, values, first);
    }
#pragma unroll
    for (Query &query : queries)
        query.finish(out);
}
