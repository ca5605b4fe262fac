cmake_minimum_required(VERSION 3.25)
project(kernels C CXX)
find_package(ptx2gcn 0.1 REQUIRED)
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

add_executable(app main.c)
ptx2gcn_add_kernels(app SOURCES typed.cu TARGETS "RX 580" gfx11-generic OPTIONS -DFROM_CALL=300)
target_compile_definitions(app PRIVATE FROM_TARGET=1)
target_include_directories(app PRIVATE include)
set_source_files_properties(typed.cu PROPERTIES COMPILE_DEFINITIONS FROM_FILE=20)
target_link_libraries(app m)

set(PTX2GCN_TARGETS gfx1100)
add_subdirectory(library)
ptx2gcn_add_kernels(from-cxx SOURCES library/store.ptx)

ptx2gcn_add_kernels(stores SOURCES library/store.ptx)
add_executable(mistyped EXCLUDE_FROM_ALL mistyped.c)
target_link_libraries(mistyped PRIVATE stores)
