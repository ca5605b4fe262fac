add_library(ptx2gcn_nvrtc OBJECT nvrtc.c)
target_include_directories(ptx2gcn_nvrtc PRIVATE ..)
target_link_libraries(ptx2gcn_nvrtc PUBLIC ptx2gcn_os)
ptx2gcn_replace_library(nvrtc VERSIONS 11.2 12 13 HEADER nvrtc/nvrtc.h LIBRARIES ptx2gcn_nvrtc)
