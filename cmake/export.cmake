# What other projects use: through add_subdirectory or FetchContent, and through the build tree,
# which has the layout of an installation.

add_executable(ptx2gcn::ptx2gcn ALIAS ptx2gcn)
add_executable(ptx2gcn::sim ALIAS ptx2gcn-sim)
add_library(ptx2gcn::compiler ALIAS ptx2gcn_compiler)
add_library(ptx2gcn::runtime ALIAS ptx2gcn_rt)
add_library(ptx2gcn::runtime_static ALIAS ptx2gcn_rt_static)
foreach(library ptx2gcn_compiler ptx2gcn_rt ptx2gcn_rt_static)
  target_include_directories(${library} SYSTEM INTERFACE ${PROJECT_SOURCE_DIR}/include)
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/ptx2gcnKernels.cmake)

foreach(file blas.cmake cuda_keywords.h nvcc-wrapper ptx2gcnConfig.cmake ptx2gcnKernels.cmake
        toolchain.cmake)
  configure_file(cmake/${file} lib/cmake/ptx2gcn/${file} COPYONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(lib/cmake/ptx2gcn/ptx2gcnConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/ptx2gcn ${PROJECT_BINARY_DIR}/include/ptx2gcn SYMBOLIC)

function(ptx2gcn_write_pkg_config name description)
  configure_file(cmake/library.pc.in lib/pkgconfig/${name}.pc @ONLY)
endfunction()
ptx2gcn_write_pkg_config(ptx2gcn "${PROJECT_DESCRIPTION}")
ptx2gcn_write_pkg_config(ptx2gcn_rt "Loads ptx2gcn's fat binaries and launches their kernels")
