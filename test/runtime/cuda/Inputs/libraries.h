/* What the tests call of libcudart, cuBLAS and cuBLASLt, which have no headers of ours. */
#pragma once

#include "cudart/types.h"
#include "setup.h"

cudaError_t cudaSetDevice(int device);
cudaError_t cudaLaunchKernel(const void *host, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, CUstream stream);
cudaError_t cudaGetSymbolAddress(CUdeviceptr *address, const void *symbol);
CUlibrary __cudaRegisterFatBinary(const void *wrapper);
void __cudaRegisterFunction(CUlibrary library, const void *host, const char *unused,
                            const char *name);
void __cudaRegisterVar(CUlibrary library, const void *host, const char *unused, const char *name);
void __cudaUnregisterFatBinary(CUlibrary library);

int cublasCreate_v2(void **handle);
int cublasDestroy_v2(void *handle);
int cublasSetStream_v2(void *handle, CUstream stream);
int cublasSdot_v2(void *handle, int count, CUdeviceptr x, int x_step, CUdeviceptr y, int y_step,
                  float *result);

int cublasLtMatmulDescCreate(void **matmul, int compute_type, int scale_type);
int cublasLtMatmulDescDestroy(void *matmul);
int cublasLtMatrixLayoutCreate(void **layout, int type, uint64_t rows, uint64_t columns,
                               int64_t leading);
int cublasLtMatrixLayoutDestroy(void *layout);
int cublasLtMatmul(void *handle, void *matmul, const float *alpha, CUdeviceptr a, void *a_layout,
                   CUdeviceptr b, void *b_layout, const float *beta, CUdeviceptr c, void *c_layout,
                   CUdeviceptr d, void *d_layout, void *algorithm, void *workspace, size_t size,
                   CUstream stream);

enum { COMPUTE_32F = 68, REAL_32F = 0 };
