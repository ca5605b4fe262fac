cmake_minimum_required(VERSION 3.24)
project(unmodified LANGUAGES CXX CUDA)
set(CMAKE_CUDA_ARCHITECTURES 75-real 90a)
set(CMAKE_CUDA_STANDARD 17)
find_package(CUDAToolkit REQUIRED)

add_executable(sorted sorted.cu)
target_link_libraries(sorted PRIVATE CUDA::cudart)

add_executable(dot dot.cu)
target_link_libraries(dot PRIVATE CUDA::cublas CUDA::cublasLt)

set(CMAKE_CUDA_ARCHITECTURES native)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
add_library(triple STATIC triple.cu)
add_executable(separable separable.cu)
target_link_libraries(separable PRIVATE triple)

add_executable(separable_dot dot.cu)
target_link_libraries(separable_dot PRIVATE cublas)
