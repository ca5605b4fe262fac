add_subdirectory(gpu)

add_library(ptx2gcn_sim_settings STATIC settings.c)
target_link_libraries(ptx2gcn_sim_settings PUBLIC ptx2gcn_sim_gpu ptx2gcn_support)

add_subdirectory(hsa)
