/* Matrix instructions against a plain product, with the layouts of AMD's ISA manuals. */
typedef _Float16 half;

#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))

static int a_at(int row, int k)
{
    return (row * 5 + k * 3) % 7 - 3;
}

static int b_at(int k, int column)
{
    return (k * 7 + column * 2) % 5 - 2;
}

static int d_at(int row, int column, int depth)
{
    int sum = row - column;
    for (int k = 0; k < depth; k++)
        sum += a_at(row, k) * b_at(k, column);
    return sum;
}

/* Element `i` of A and B is at depth `k`, and element `i` of C and D in `row`. */
#define CHECK(size, depth, In, inputs, k, Out, outputs, row, product) \
    do {                                                              \
        const int column = lane % (size), set = lane / (size);        \
        VECTOR(In, inputs) a, b;                                      \
        VECTOR(Out, outputs) c;                                       \
        for (int i = 0; i < (inputs); i++) {                          \
            a[i] = a_at(column, k);                                   \
            b[i] = b_at(k, column);                                   \
        }                                                             \
        for (int i = 0; i < (outputs); i++)                           \
            c[i] = (row) - column;                                    \
        c = product;                                                  \
        for (int i = 0; i < (outputs); i++)                           \
            if (c[i] != d_at(row, column, depth))                     \
                __asm__ volatile("s_trap 2");                         \
    } while (0)

#define MFMA(name, In) \
    __builtin_amdgcn_mfma_##name(__builtin_bit_cast(In, a), __builtin_bit_cast(In, b), c, 0, 0, 0)
#define WORDS(value) __builtin_bit_cast(VECTOR(int, sizeof(value) / 4), value)

__attribute__((amdgpu_kernel)) void products(void)
{
    const int lane = (int)__builtin_amdgcn_workitem_id_x();
#if defined(__GFX9__)
    CHECK(16, 16, half, 4, set * 4 + i, float, 4, set * 4 + i,
          MFMA(f32_16x16x16f16, VECTOR(half, 4)));
    CHECK(32, 8, half, 4, set * 4 + i, float, 16, i / 4 * 8 + set * 4 + i % 4,
          MFMA(f32_32x32x8f16, VECTOR(half, 4)));
    CHECK(16, 4, float, 1, set, float, 4, set * 4 + i, MFMA(f32_16x16x4f32, float));
#ifdef __gfx942__
    CHECK(16, 32, signed char, 8, set * 8 + i, int, 4, set * 4 + i, MFMA(i32_16x16x32_i8, long));
    CHECK(16, 4, double, 1, set, double, 4, i * 4 + set, MFMA(f64_16x16x4f64, double));
#else
    CHECK(16, 16, signed char, 4, set * 4 + i, int, 4, set * 4 + i, MFMA(i32_16x16x16i8, int));
#endif
#elif defined(__GFX11__)
    CHECK(16, 16, half, 16, i, float, 8, i * 2 + set,
          __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c));
    CHECK(16, 16, signed char, 16, i, int, 8, i * 2 + set,
          __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(1, WORDS(a), 1, WORDS(b), c, 0));
#else
    CHECK(16, 16, half, 8, i / 4 * 8 + set * 4 + i % 4, half, 8, set * 8 + i,
          __builtin_amdgcn_wmma_f16_16x16x16_f16_w32_gfx12(a, b, c));
    CHECK(16, 16, signed char, 8, set * 8 + i, int, 8, set * 8 + i,
          __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(1, WORDS(a), 1, WORDS(b), c, 0));
#endif
}
