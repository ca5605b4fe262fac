# Builds an unmodified CUDA project for AMD GPUs; docs/cmake.md describes it.
#
# The CUDA compiler becomes a wrapper that replaces the NVIDIA code in nvcc's objects with AMD
# code, and the names of CUDA's libraries lead to ours.

cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/blas.cmake")

set(PTX2GCN_TARGETS all CACHE STRING "The AMD GPUs to compile for; see 'ptx2gcn targets'")
set(PTX2GCN_CUDA_ARCH 80 CACHE STRING "The compute capability that CUDA sources are compiled for")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES PTX2GCN_NVCC PTX2GCN_TARGETS PTX2GCN_CUDA_ARCH)

function(_ptx2gcn_find_nvcc wrapper)
  foreach(chosen "${CMAKE_CUDA_COMPILER}" "$ENV{CUDACXX}")
    if(NOT chosen STREQUAL wrapper AND chosen MATCHES "nvcc$" AND NOT PTX2GCN_NVCC)
      find_program(PTX2GCN_NVCC "${chosen}")
    endif()
  endforeach()
  find_program(PTX2GCN_NVCC nvcc HINTS "${CUDAToolkit_ROOT}/bin" "$ENV{CUDA_PATH}/bin"
    PATHS /usr/local/cuda/bin DOC "NVIDIA's nvcc, which compiles CUDA to PTX and host code")
  if(NOT PTX2GCN_NVCC)
    message(FATAL_ERROR "ptx2gcn's toolchain file needs nvcc from the CUDA toolkit (but no NVIDIA "
      "GPU or driver). Put it on PATH, or name it with -DPTX2GCN_NVCC=FILE.")
  endif()
endfunction()

function(_ptx2gcn_write_wrapper wrapper prefix)
  list(JOIN PTX2GCN_TARGETS "," gpus)
  set(script "#!/bin/sh\nexec")
  foreach(word "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/nvcc-wrapper" "${prefix}/bin/ptx2gcn"
          "${PTX2GCN_NVCC}" "${gpus}" "${PTX2GCN_CUDA_ARCH}")
    string(REPLACE "'" "'\\''" word "${word}")
    string(APPEND script " '${word}'")
  endforeach()
  file(WRITE "${wrapper}" "${script} \"$@\"\n")
  file(CHMOD "${wrapper}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

  # Build tools notice a changed command line, but not a changed compiler.
  string(SHA1 settings "${script}")
  add_compile_definitions($<$<COMPILE_LANGUAGE:CUDA>:PTX2GCN_SETTINGS=0x${settings}>)
endfunction()

# A linker tells a shared library by its contents, so even the static names can lead to ours.
function(_ptx2gcn_redirect_libraries folder prefix)
  set(ours "${prefix}/lib/ptx2gcn/cuda")
  execute_process(COMMAND "${PTX2GCN_NVCC}" --version OUTPUT_VARIABLE version)
  string(REGEX REPLACE ".*release ([0-9]+).*" "\\1" major "${version}")
  file(GLOB cudart "${ours}/libcudart.so.${major}*")
  if(NOT cudart)
    message(FATAL_ERROR "${ours} has no libcudart for the version of ${PTX2GCN_NVCC}")
  endif()

  file(MAKE_DIRECTORY "${folder}")
  file(WRITE "${folder}/libcudadevrt.a" "!<arch>\n")
  file(CREATE_LINK "${ours}/libcuda.so.1" "${folder}/libcuda.so" SYMBOLIC)
  set(CUDA_cuda_driver_LIBRARY "${ours}/libcuda.so.1" CACHE FILEPATH "For FindCUDAToolkit" FORCE)
  file(CREATE_LINK "${cudart}" "${folder}/libcudart.so" SYMBOLIC)
  file(CREATE_LINK "${cudart}" "${folder}/libcudart_static.a" SYMBOLIC)
  foreach(kind "" _static)
    set(CUDA_cudart${kind}_LIBRARY "${cudart}" CACHE FILEPATH "For FindCUDAToolkit" FORCE)
    foreach(name cublas cublasLt)
      set(CUDA_${name}${kind}_LIBRARY "${folder}/lib${name}.so" CACHE FILEPATH "For FindCUDAToolkit"
        FORCE)
    endforeach()
  endforeach()
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==]
    CALL _ptx2gcn_redirect_blas [==[${folder}]==] [==[${prefix}]==] ${major})")

  # DT_RPATH, unlike DT_RUNPATH, outranks NVIDIA's libraries on a user's LD_LIBRARY_PATH.
  add_link_options("$<HOST_LINK:-L${folder}>" "$<HOST_LINK:LINKER:--disable-new-dtags>"
    "$<HOST_LINK:SHELL:-Xlinker -rpath -Xlinker \"${ours}\">")
endfunction()

# CMake refuses CUDA_ARCHITECTURES=native once it has found no NVIDIA GPU, and offers no hook
# between that search and the project's own code.
function(_ptx2gcn_assume_gpu variable access)
  if(access STREQUAL "MODIFIED_ACCESS")
    set(${variable} ${PTX2GCN_CUDA_ARCH}-virtual PARENT_SCOPE)
  endif()
endfunction()

function(_ptx2gcn_set_up)
  file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." prefix)
  set(wrapper "${CMAKE_BINARY_DIR}/ptx2gcn/nvcc")
  _ptx2gcn_find_nvcc("${wrapper}")
  _ptx2gcn_write_wrapper("${wrapper}" "${prefix}")
  _ptx2gcn_redirect_libraries("${CMAKE_BINARY_DIR}/ptx2gcn/lib" "${prefix}")
  set(CMAKE_CUDA_COMPILER "${wrapper}" CACHE FILEPATH "CUDA compiler" FORCE)
  set(CMAKE_CUDA_ARCHITECTURES ${PTX2GCN_CUDA_ARCH}-virtual CACHE STRING "CUDA architectures")
  variable_watch(CMAKE_CUDA_ARCHITECTURES_NATIVE _ptx2gcn_assume_gpu)
  set(ptx2gcn_DIR "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" CACHE PATH "For find_package(ptx2gcn)")
endfunction()

# CMake reads a toolchain file more than once in a run.
get_property(_ptx2gcn_done GLOBAL PROPERTY _PTX2GCN_TOOLCHAIN)
if(NOT _ptx2gcn_done)
  set_property(GLOBAL PROPERTY _PTX2GCN_TOOLCHAIN ON)
  _ptx2gcn_set_up()
endif()
