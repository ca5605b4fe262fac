/* Computes y = a * x + y on the GPU, and checks the result. */
#include <ptx2gcn/runtime.h>

#include <stdio.h>
#include <stdlib.h>

enum { N = 100000, BLOCK = 256 };

static float x[N], y[N];

static void check(int error)
{
    if (error) {
        fprintf(stderr, "saxpy: error: %s\n", ptx2gcn_error_message());
        exit(1);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: saxpy FATBIN, which `ptx2gcn saxpy.ptx` makes\n", stderr);
        return 2;
    }
    ptx2gcn_device_info gpu;
    ptx2gcn_module *module;
    ptx2gcn_kernel *kernel;
    check(ptx2gcn_device_describe(0, &gpu));
    check(ptx2gcn_module_open_file(argv[1], &module));
    check(ptx2gcn_module_kernel(module, "saxpy", &kernel));

    for (int i = 0; i < N; i++) {
        x[i] = (float)i;
        y[i] = 0.5F;
    }
    void *gpu_x, *gpu_y;
    check(ptx2gcn_alloc(sizeof x, &gpu_x));
    check(ptx2gcn_alloc(sizeof y, &gpu_y));
    check(ptx2gcn_copy(gpu_x, x, sizeof x));
    check(ptx2gcn_copy(gpu_y, y, sizeof y));

    int n = N;
    float a = 3;
    ptx2gcn_dim grid = {(N + BLOCK - 1) / BLOCK, 1, 1}, block = {BLOCK, 1, 1};
    check(ptx2gcn_launch(kernel, grid, block, 0, NULL, (void *[]){&n, &a, &gpu_x, &gpu_y}));
    check(ptx2gcn_copy(y, gpu_y, sizeof y));

    check(ptx2gcn_free(gpu_x));
    check(ptx2gcn_free(gpu_y));
    ptx2gcn_module_close(module);

    int right = 0;
    for (int i = 0; i < N; i++)
        right += y[i] == a * x[i] + 0.5F;
    printf("saxpy on %s: %d of %d results are right\n", gpu.processor, right, N);
    return right != N;
}
