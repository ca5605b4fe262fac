pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
add_executable(ptx2gcn
  compile.c describe.c doctor.c embed.c extract.c inspect.c main.c options.c precompile.c
  progress.c run.c signature.c store.c targets.c write.c)
target_link_libraries(ptx2gcn PRIVATE ptx2gcn_driver PkgConfig::CJSON)
# Every miss in the kernel store starts this program. At a fixed address, LLVM's tables need no
# relocating.
set_target_properties(ptx2gcn PROPERTIES POSITION_INDEPENDENT_CODE OFF LINKER_LANGUAGE CXX)
target_link_options(ptx2gcn PRIVATE -no-pie LINKER:--gc-sections LINKER:--as-needed)
# `doctor` opens HIP, which may bring a newer libstdc++ than the system's.
target_link_options(ptx2gcn PRIVATE -static-libstdc++ -static-libgcc)

# Loaded into every process under `ptx2gcn run`, so it does without even the C library.
add_library(ptx2gcn-redirect MODULE redirect.c)
set_target_properties(ptx2gcn-redirect PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ptx2gcn)
target_compile_options(ptx2gcn-redirect PRIVATE
  -ffreestanding -fno-stack-protector -fno-sanitize=all)
target_link_options(ptx2gcn-redirect PRIVATE -nostdlib -fno-sanitize=all LINKER:--no-undefined)
add_dependencies(ptx2gcn ptx2gcn-redirect)
