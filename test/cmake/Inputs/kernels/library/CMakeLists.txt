add_executable(from-cxx main.cpp)
target_link_libraries(from-cxx PRIVATE ptx2gcn::runtime)
