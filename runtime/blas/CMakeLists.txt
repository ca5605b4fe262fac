set(ptx ${PROJECT_BINARY_DIR}/lib/ptx2gcn/blas.ptx)
add_custom_command(OUTPUT ${ptx}
  COMMAND ${PTX2GCN_CLANG} -x cuda --cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx70
          -nocudainc -nocudalib --cuda-path=${CMAKE_CURRENT_BINARY_DIR} -ffreestanding -std=gnu++20
          -O2 -fcx-limited-range -fno-strict-aliasing -fno-slp-vectorize -fno-unroll-loops -fno-ident
          -Wall -Wextra $<$<BOOL:${PTX2GCN_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR}/runtime
          -MD -MF blas.d -S -o ${ptx} ${CMAKE_CURRENT_SOURCE_DIR}/kernels/blas.cu
  DEPENDS kernels/blas.cu DEPFILE blas.d VERBATIM COMMAND_EXPAND_LISTS)
add_custom_target(ptx2gcn_blas_kernels DEPENDS ${ptx})

add_library(ptx2gcn_blas OBJECT about.c element.c launch.c product.c)
add_library(ptx2gcn_blas_classic OBJECT gemm.c handle.c solve.c vector.c)
add_library(ptx2gcn_blas_lt OBJECT lt.c lt_descriptors.c)
foreach(target ptx2gcn_blas ptx2gcn_blas_classic ptx2gcn_blas_lt)
  target_link_libraries(${target} PUBLIC ptx2gcn_cuda ptx2gcn_os)
endforeach()
add_dependencies(ptx2gcn_blas ptx2gcn_blas_kernels)

ptx2gcn_replace_library(cublas VERSIONS 11 12 13 HEADER blas/blas.h SOURCES version.c
                        LIBRARIES ptx2gcn_blas ptx2gcn_blas_classic)
ptx2gcn_replace_library(cublasLt VERSIONS 11 12 13 HEADER blas/blas.h SOURCES version.c
                        LIBRARIES ptx2gcn_blas ptx2gcn_blas_lt)
