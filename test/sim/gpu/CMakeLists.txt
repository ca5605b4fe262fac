add_executable(gpu-probe Inputs/gpu-probe.c)
target_link_libraries(gpu-probe PRIVATE ptx2gcn_sim_gpu ptx2gcn_os)
set_target_properties(gpu-probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
