/* Typical inner loops, for test/bench/simulator.py. Each runs as 256 work-items a workgroup. */
typedef _Float16 half;

#define KERNEL __attribute__((amdgpu_kernel)) void
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
#define ITEM __builtin_amdgcn_workitem_id_x()
#define INDEX (__builtin_amdgcn_workgroup_id_x() * 256 + ITEM)

enum { WORDS = 1 << 18, ROUNDS = 1000 };

KERNEL arithmetic(float *data)
{
    float x = data[INDEX], y = (float)ITEM;
    unsigned hash = INDEX;
    for (int i = 0; i < ROUNDS; i++) {
        x = __builtin_fmaf(x, 0.5f, y);
        y = x < y ? y * 0.75f : x - 1;
        hash = (hash ^ hash >> 7) * 31 + (int)x;
    }
    data[INDEX] = x + (float)hash;
}

KERNEL saxpy(float *data)
{
    data[INDEX % WORDS] += 2 * data[(INDEX + 4096) % WORDS];
}

KERNEL tiles(float *data)
{
    static __attribute__((address_space(3), loader_uninitialized)) float a[16][16], b[16][16];
    float sum = 0;
    for (int i = 0; i < ROUNDS / 4; i++) {
        a[ITEM / 16][ITEM % 16] = data[i * 256 + ITEM];
        b[ITEM / 16][ITEM % 16] = data[i * 512 + ITEM];
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
        __builtin_amdgcn_s_barrier();
        for (int k = 0; k < 16; k++)
            sum = __builtin_fmaf(a[ITEM / 16][k], b[k][ITEM % 16], sum);
        __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
        __builtin_amdgcn_s_barrier();
    }
    data[INDEX] = sum;
}

KERNEL softmax(VECTOR(half, 2) * data)
{
    float largest = 0, sum = 0;
    for (int i = 0; i < ROUNDS / 2; i++) {
        VECTOR(half, 2) pair = data[i * 256 + ITEM] * (half)0.5 + (half)1;
        largest = __builtin_fmaxf(largest, pair.x);
        sum += __builtin_amdgcn_exp2f(pair.y - largest) / (sum + 1);
    }
    data[INDEX].x = (half)sum;
}

KERNEL matrix(VECTOR(half, 16) * data)
{
    VECTOR(half, 16) a = data[ITEM % 16];
    VECTOR(float, 8) sums = 0;
    for (int i = 0; i < ROUNDS / 4; i++)
#ifdef __GFX11__
        sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, a, sums);
#else
        sums.lo = __builtin_amdgcn_mfma_f32_16x16x16f16(a.lo.lo, a.lo.hi, sums.lo, 0, 0, 0);
#endif
    data[INDEX].x = (half)sums.x;
}
