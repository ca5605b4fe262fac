add_library(ptx2gcn_codegen STATIC backend.cpp repairs.cpp codegen.c)
target_link_libraries(ptx2gcn_codegen PUBLIC ptx2gcn_ptx
  PRIVATE ptx2gcn_lower LLVMAMDGPUCodeGen LLVMAMDGPUAsmParser )
