/* Runs some steps of horizontal diffusion in a stream, and compares them with the CPU's. */
#include <ptx2gcn/runtime.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NX = 100, NY = 70, LEVELS = 4, STEPS = 6, CELLS = NX * NY * LEVELS };
enum { TILE_X = 32, TILE_Y = 8, HALO = 2 };

/* A power of two, like the Laplacian's 4: products are exact, so fusing them changes no bit. */
static const float COEFFICIENT = 0x1p-5F;

static float fields[2][CELLS], from_gpu[CELLS];

static void check(int error)
{
    if (error) {
        fprintf(stderr, "diffusion: error: %s\n", ptx2gcn_error_message());
        exit(1);
    }
}

static float laplacian(const float *p)
{
    return 4 * p[0] - (p[1] + p[-1] + p[NX] + p[-NX]);
}

static float flux(const float *from, const float *to)
{
    float unlimited = laplacian(to) - laplacian(from);
    return unlimited * (*to - *from) > 0 ? 0 : unlimited;
}

static void step_on_cpu(const float *in, float *out)
{
    for (int cell = 0; cell < CELLS; cell++) {
        int x = cell % NX, y = cell / NX % NY;
        const float *p = in + cell;
        if (x >= HALO && x < NX - HALO && y >= HALO && y < NY - HALO)
            out[cell] = *p - COEFFICIENT * (flux(p, p + 1) - flux(p - 1, p) + flux(p, p + NX) -
                                            flux(p - NX, p));
    }
}

static void run_on_gpu(const char *fatbin)
{
    ptx2gcn_module *module;
    ptx2gcn_kernel *kernel;
    ptx2gcn_stream stream;
    void *coefficient, *buffers[2];
    check(ptx2gcn_module_open_file(fatbin, &module));
    check(ptx2gcn_module_kernel(module, "diffuse", &kernel));
    check(ptx2gcn_module_variable(module, "coefficient", &coefficient, NULL));
    check(ptx2gcn_stream_create(&stream));
    check(ptx2gcn_copy_async(coefficient, &COEFFICIENT, sizeof COEFFICIENT, stream));
    for (int i = 0; i < 2; i++) {
        check(ptx2gcn_alloc(sizeof fields[i], &buffers[i]));
        check(ptx2gcn_copy_async(buffers[i], fields[i], sizeof fields[i], stream));
    }

    int nx = NX, ny = NY;
    ptx2gcn_dim block = {TILE_X, TILE_Y, 1};
    ptx2gcn_dim grid = {(NX - 2 * HALO + TILE_X - 1) / TILE_X,
                        (NY - 2 * HALO + TILE_Y - 1) / TILE_Y, LEVELS};
    for (int step = 0; step < STEPS; step++) {
        void *arguments[] = {&buffers[step % 2], &buffers[1 - step % 2], &nx, &ny};
        check(ptx2gcn_launch(kernel, grid, block, 0, stream, arguments));
    }
    check(ptx2gcn_copy_async(from_gpu, buffers[STEPS % 2], sizeof from_gpu, stream));
    check(ptx2gcn_stream_synchronize(stream));

    check(ptx2gcn_free(buffers[0]));
    check(ptx2gcn_free(buffers[1]));
    check(ptx2gcn_stream_destroy(stream));
    ptx2gcn_module_close(module);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: diffusion FATBIN, which `ptx2gcn diffusion.ptx` makes\n", stderr);
        return 2;
    }
    for (uint32_t cell = 0; cell < CELLS; cell++)
        fields[0][cell] = 280 + (float)(cell * cell * 2654435761U >> 22) / 100; /* noisy kelvins */
    memcpy(fields[1], fields[0], sizeof fields[0]);

    ptx2gcn_device_info gpu;
    check(ptx2gcn_device_describe(0, &gpu));
    run_on_gpu(argv[1]);
    for (int step = 0; step < STEPS; step++)
        step_on_cpu(fields[step % 2], fields[1 - step % 2]);

    int right = 0;
    for (int cell = 0; cell < CELLS; cell++)
        right += from_gpu[cell] == fields[STEPS % 2][cell];
    printf("diffusion on %s: after %d steps, %d of %d cells equal the CPU's\n", gpu.processor,
           STEPS, right, CELLS);
    return right != CELLS;
}
