add_subdirectory(ptx2gcn-sim)
