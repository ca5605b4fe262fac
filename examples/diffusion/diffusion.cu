// Fourth-order horizontal diffusion with a flux limiter, as weather models use it.
// diffusion.ptx comes from: nvcc -ptx -arch=compute_75 diffusion.cu

constexpr int TILE_X = 32, TILE_Y = 8, HALO = 2;

extern "C" {
__constant__ float coefficient;
}

// A flux that would sharpen the gradient is dropped.
__device__ float limited(float flux, float gradient)
{
    return flux * gradient > 0 ? 0 : flux;
}

// One block for each tile of each level. The outer HALO cells are not written.
extern "C" __global__ void __launch_bounds__(TILE_X *TILE_Y)
    diffuse(const float *__restrict__ in, float *__restrict__ out, int nx, int ny)
{
    __shared__ float laplacian[TILE_Y + 2][TILE_X + 2];
    const int x0 = blockIdx.x * TILE_X + HALO, y0 = blockIdx.y * TILE_Y + HALO;
    in += (size_t)blockIdx.z * nx * ny;
    out += (size_t)blockIdx.z * nx * ny;

    for (int j = threadIdx.y; j < TILE_Y + 2 && y0 + j < ny; j += TILE_Y)
        for (int i = threadIdx.x; i < TILE_X + 2 && x0 + i < nx; i += TILE_X) {
            const float *p = in + (y0 + j - 1) * nx + x0 + i - 1;
            laplacian[j][i] = 4 * p[0] - (p[1] + p[-1] + p[nx] + p[-nx]);
        }
    __syncthreads();

    const int i = threadIdx.x + 1, j = threadIdx.y + 1, x = x0 + i - 1, y = y0 + j - 1;
    if (x >= nx - HALO || y >= ny - HALO)
        return;
    const float *p = in + y * nx + x, here = laplacian[j][i];
    float east = limited(laplacian[j][i + 1] - here, p[1] - p[0]);
    float west = limited(here - laplacian[j][i - 1], p[0] - p[-1]);
    float north = limited(laplacian[j + 1][i] - here, p[nx] - p[0]);
    float south = limited(here - laplacian[j - 1][i], p[0] - p[-nx]);
    out[y * nx + x] = fmaf(-coefficient, east - west + north - south, p[0]);
}
