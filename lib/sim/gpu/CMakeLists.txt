add_library(ptx2gcn_sim_gpu STATIC
  address.c atomic.c code.c control.c crosslane.c decode.c float.c hazards.c integer.c launch.c
  matrix.c memory.c memory_bind.c models.c numeric.c scalar.c schedule.c statement.c vector.c
  vector_bind.c waits.c wave.c)
target_include_directories(ptx2gcn_sim_gpu SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

# Each C operator must be one rounding. The rest lets the lane loops vectorise.
target_compile_options(ptx2gcn_sim_gpu PRIVATE
  -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd
  $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>
  $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64-v3>)

# LLVM is linked statically and hidden: the same process has comgr, with another version of it.
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
target_link_libraries(ptx2gcn_sim_gpu PUBLIC ptx2gcn_support PRIVATE
  LLVMAMDGPUDisassembler LLVMAMDGPUDesc LLVMAMDGPUInfo LLVMMCDisassembler
  ptx2gcn_os PkgConfig::XXHASH m)
target_link_options(ptx2gcn_sim_gpu INTERFACE LINKER:--exclude-libs,ALL LINKER:--gc-sections)
