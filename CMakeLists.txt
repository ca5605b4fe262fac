cmake_minimum_required(VERSION 3.25)
project(ptx2gcn VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Ahead-of-time compiler from NVIDIA PTX to AMD GPU fat binaries")

option(PTX2GCN_WERROR "Treat compiler warnings as errors" OFF)
option(PTX2GCN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the layout of an installation, so its programs need no settings.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wshadow -ffunction-sections -fdata-sections
  $<$<BOOL:${PTX2GCN_WERROR}>:-Werror>)
# A project that includes ours and names no build type still wants a fast compiler.
add_compile_options($<$<CONFIG:>:-O2>)
add_compile_definitions(_GNU_SOURCE)
include_directories(include lib)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_subdirectory(lib)
add_subdirectory(runtime)
add_subdirectory(tools)
include(cmake/export.cmake)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  add_subdirectory(examples)
endif()
if(PTX2GCN_TESTS)
  add_subdirectory(test)
endif()
