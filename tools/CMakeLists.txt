add_subdirectory(ptx2gcn-sim)
add_subdirectory(ptx2gcn)
