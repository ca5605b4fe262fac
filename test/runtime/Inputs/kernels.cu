// The kernels of the runtime's tests. Clang compiles them without a CUDA toolkit.
typedef __SIZE_TYPE__ size_t;

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(size_t);
__device__ void free(void *);
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);

__device__ int counter = 40;
__device__ int *counter_address = &counter;
__constant__ int factors[4] = {1, 2, 3, 4};

// values[i] = values[i] * factor + term
__global__ void affine(int *values, int factor, int term)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * factor + term;
}

__global__ void count(int which)
{
    *counter_address += factors[which];
}

__global__ void __launch_bounds__(64) bounded()
{
}

__global__ void mixed(char a, double b, short c, long long *sum)
{
    *sum = a + (long long)b + c;
}

struct Large {
    int words[1000];
};

__global__ void large(Large by_value, int *out)
{
    *out = by_value.words[0] + by_value.words[999];
}

// With 1 KiB of static shared memory. Its use of gridDim brings in AMD's hidden arguments.
__global__ void shared(unsigned *out)
{
    __shared__ volatile unsigned fixed[256];
    extern __shared__ volatile unsigned dynamic[];
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    fixed[*out % 256] = gridDim.x;
    dynamic[bytes / 4 - 1] = bytes;
    *out = dynamic[bytes / 4 - 1] + fixed[*out % 256];
}

__device__ unsigned measured;

__global__ void without_parameters()
{
    unsigned bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    measured = bytes + gridDim.x;
}

__device__ __attribute__((noinline)) int descend(int depth)
{
    volatile int frame[4] = {depth, 1, 2, 3};
    return depth ? descend(depth - 1) + frame[depth % 4 ? 1 : 2] : 0;
}

__global__ void recurse(int depth, int *out)
{
    *out = descend(depth);
}

__global__ void formats(const char *nothing)
{
    printf("[%5s|%-5s|%.2s|%c|%p|%p|%s]\n", "ab", "cd", "xyz", 'q', nothing, (void *)0x1234,
           nothing);
    printf("[%hu|%hhd|%ld|%llx|%zu|%#o|%+d|% d|%05d|%u]\n", 70000, 300, -5L, 0x123456789aULL,
           (size_t)7, 8, 3, 4, -42, -1);
    printf("[%a|%g|%e|%8.3f|%*d|%.*f|%%]\n", 1.5, 1e-10, 12345.678, -2.5F, -4, 3, 2, 3.14159);
    printf("no arguments, ");
    printf("one line\n");
}

__global__ void say(int number)
{
    printf("line %d\n", number + threadIdx.x);
}

__global__ void fail(int how)
{
    if (how == 1 && blockIdx.y == 2 && threadIdx.x == 33)
        __assertfail("x < 100% && y", "dir/file.cu", 77, "void fail(int)", 1);
    if (how == 2)
        asm volatile("trap;");
}

// Says whether `bytes` could be had.
__global__ void allocate(size_t bytes, int *out)
{
    volatile char *memory = (char *)malloc(bytes);
    if (memory)
        memory[0] = memory[bytes - 1] = 1;
    *out = memory && memory[0] + memory[bytes - 1] == 2;
    free((void *)memory);
}
}
