/* Calls cuBLAS, cuBLASLt and NVRTC as NVIDIA's headers declare them. */
#include <cstdio>
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>

static void negate(float *values)
{
    static char code[4096];
    const char *option = "-arch=sm_86";
    const char *source = "extern \"C\" __global__ void negate(float *x) { x[threadIdx.x] *= -1; }";
    nvrtcProgram program;
    CUmodule module;
    CUfunction kernel;
    void *arguments[] = {&values};
    nvrtcCreateProgram(&program, source, "negate.cu", 0, NULL, NULL);
    nvrtcCompileProgram(program, 1, &option);
    nvrtcGetCUBIN(program, code);
    cuModuleLoadData(&module, code);
    cuModuleGetFunction(&kernel, module, "negate");
    cuLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, NULL, arguments, NULL);
}

static void show(const float *on_device)
{
    float x[4];
    cublasGetVector(4, sizeof *x, on_device, 1, x, 1);
    printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);
}

int main()
{
    float values[] = {1, 2, 3, 4}, one = 1, zero = 0, *a, *b, *c;
    for (float **each : {&a, &b, &c})
        cudaMalloc(each, sizeof values);
    cublasHandle_t handle;
    cublasCreate(&handle);
    cublasSetMatrix(2, 2, sizeof *a, values, 2, a, 2);
    cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, &one, a, CUDA_R_32F, 2, a, CUDA_R_32F,
                 2, &zero, b, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F_FAST_TF32, CUBLAS_GEMM_DEFAULT);
    show(b);

    cublasLtMatmulDescOpaque_t matmul;
    cublasLtMatrixLayoutOpaque_t square;
    cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_RELU_BIAS;
    cublasLtMatmulDescInit(&matmul, CUBLAS_COMPUTE_32F, CUDA_R_32F);
    cublasLtMatmulDescSetAttribute(&matmul, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue,
                                   sizeof epilogue);
    cublasLtMatmulDescSetAttribute(&matmul, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &b, sizeof b);
    cublasLtMatrixLayoutInit(&square, CUDA_R_32F, 2, 2, 2);
    cublasLtMatmul((cublasLtHandle_t)handle, &matmul, &one, a, &square, a, &square, &zero, c,
                   &square, c, &square, NULL, NULL, 0, NULL);
    negate(c);
    show(c);
}
