add_library(ptx2gcn_codegen STATIC backend.cpp eviction.cpp machine_repairs.cpp repairs.cpp codegen.c passes.c)
target_link_libraries(ptx2gcn_codegen PUBLIC ptx2gcn_ptx
  PRIVATE ptx2gcn_lower LLVMAMDGPUCodeGen LLVMAMDGPUAsmParser )
target_include_directories(ptx2gcn_codegen SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  set_source_files_properties(backend.cpp eviction.cpp machine_repairs.cpp repairs.cpp PROPERTIES COMPILE_OPTIONS -fno-rtti)
endif()
