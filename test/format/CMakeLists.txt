add_executable(format-probe Inputs/format-probe.c)
target_link_libraries(format-probe PRIVATE ptx2gcn_link ptx2gcn_os)
set_target_properties(format-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
