# Each file becomes bitcode for no particular processor, embedded in the compiler.
set(libraries atomic bits divide fault float8 heap matrix mbarrier print surface texture wait warp)

find_program(PTX2GCN_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)
set(flags --target=amdgcn-amd-amdhsa -nogpulib -ffreestanding -std=gnu17 -O2 -fconvergent-functions
  -fno-ident -fno-vectorize -fno-slp-vectorize -fno-strict-aliasing -ffp-contract=off
  -Xclang -mcode-object-version=none -mllvm -amdgpu-attributor-enable=false
  -Wall -Wextra $<$<BOOL:${PTX2GCN_WERROR}>:-Werror> -I${PROJECT_SOURCE_DIR}/lib)

foreach(name IN LISTS libraries)
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${PTX2GCN_CLANG} ${flags} -MD -MF ${name}.d -emit-llvm -c -o ${name}.bc
            ${CMAKE_CURRENT_SOURCE_DIR}/${name}.c
    DEPENDS ${name}.c DEPFILE ${name}.d VERBATIM COMMAND_EXPAND_LISTS)
endforeach()

list(TRANSFORM libraries APPEND .bc OUTPUT_VARIABLE bitcodes)
add_custom_command(OUTPUT bitcode.c
  COMMAND ${CMAKE_COMMAND} "-DLIBRARIES=${libraries}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${bitcodes} embed.cmake VERBATIM)
add_library(ptx2gcn_device STATIC ${CMAKE_CURRENT_BINARY_DIR}/bitcode.c)
