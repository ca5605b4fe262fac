llvm_map_components_to_libnames(llvm_merge_libraries irreader linker)

add_library(ptx2gcn_driver STATIC
  closed.c compiler.c emit.c inputs.c ir_merge.c linkage.c miss.c native.c parsed.c pipeline.c
  pool.c precompile.c product.c spool.c survey.c)
target_compile_definitions(ptx2gcn_driver PRIVATE PTX2GCN_VERSION="${PROJECT_VERSION}")
target_include_directories(ptx2gcn_driver SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
target_link_libraries(ptx2gcn_driver
  PUBLIC ptx2gcn_scan ptx2gcn_store_upkeep ptx2gcn_target_names
  PRIVATE ptx2gcn_codegen ptx2gcn_link ptx2gcn_ptx ptx2gcn_rt_static ${llvm_merge_libraries})

# The same for other programs, with only the names of ptx2gcn/compiler.h visible.
add_library(ptx2gcn_compiler SHARED compiler.c)
target_compile_definitions(ptx2gcn_compiler PRIVATE PTX2GCN_VERSION="${PROJECT_VERSION}")
target_link_libraries(ptx2gcn_compiler PRIVATE ptx2gcn_driver)
target_link_options(ptx2gcn_compiler PRIVATE LINKER:--exclude-libs,ALL,--gc-sections,--as-needed)
set_target_properties(ptx2gcn_compiler PROPERTIES OUTPUT_NAME ptx2gcn LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION 0)
