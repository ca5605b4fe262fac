add_library(ptx2gcn_cudart_common OBJECT
  copy.c
  device.c
  errors.c
  forward.c
  kernel.c
  memory.c
  register.c
  texture.c)
target_link_libraries(ptx2gcn_cudart_common PUBLIC ptx2gcn_cuda)
set_target_properties(ptx2gcn_cudart_common PROPERTIES C_VISIBILITY_PRESET default)

foreach(version 11.0 12 13)
  string(SUBSTRING ${version} 0 2 major)
  set(target ptx2gcn_cudart${major})
  add_library(${target} SHARED versioned.c)
  target_compile_definitions(${target} PRIVATE CUDART_MAJOR=${major})
  target_link_libraries(${target} PRIVATE ptx2gcn_cudart_common)
  # The version is part of the suffix, since three targets cannot share the link libcudart.so.
  # DT_RPATH outranks a library path that leads to NVIDIA's libcuda.
  set_target_properties(${target} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${version}
                        C_VISIBILITY_PRESET default BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  ptx2gcn_export_api(${target} ${CMAKE_CURRENT_SOURCE_DIR}/exports.txt cudart/cudart.h
                     libcudart.so.${version} "cuda*; __cuda*")
endforeach()
