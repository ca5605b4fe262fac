pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)

add_library(ptx2gcn_sim_engine MODULE engine.c)
target_link_libraries(ptx2gcn_sim_engine PRIVATE ptx2gcn_sim_gpu ptx2gcn_support PkgConfig::CJSON)

add_library(ptx2gcn_sim_hsa SHARED
  agent.c copy.c executable.c image.c pool.c queue.c ranges.c remaining.c signal.c system.c
  virtual.c)
target_link_libraries(ptx2gcn_sim_hsa PRIVATE ptx2gcn_sim_settings ptx2gcn_os Threads::Threads)
add_dependencies(ptx2gcn_sim_hsa ptx2gcn_sim_engine)
set_target_properties(ptx2gcn_sim_hsa PROPERTIES OUTPUT_NAME hsa-runtime64 SUFFIX .so.1)

foreach(part engine hsa)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${part}.map)
  target_link_options(ptx2gcn_sim_${part} PRIVATE
    LINKER:--version-script=${exports} LINKER:--gc-sections LINKER:--as-needed)
  set_target_properties(ptx2gcn_sim_${part} PROPERTIES LINK_DEPENDS ${exports}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ptx2gcn/sim)
endforeach()

# ptx2gcn-sim preloads by this name, which no real HSA runtime has, where a path will not do.
add_custom_command(TARGET ptx2gcn_sim_hsa POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -E create_symlink libhsa-runtime64.so.1
          $<TARGET_FILE_DIR:ptx2gcn_sim_hsa>/libptx2gcn_sim_hsa.so)
