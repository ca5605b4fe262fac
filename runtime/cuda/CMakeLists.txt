add_library(ptx2gcn_cuda SHARED
  adapt_llama.c
  adapt_pytorch.c
  array.c
  capture.c
  context.c
  copy.c
  device.c
  entry.c
  errors.c
  event.c
  fill.c
  function.c
  graph.c
  image.c
  launch.c
  library.c
  link.c
  memory.c
  module.c
  peer.c
  pointer.c
  pool.c
  registry.c
  stream.c
  texture.c
  virtual.c
  work.c)
target_link_libraries(ptx2gcn_cuda PRIVATE ptx2gcn_core ptx2gcn_store)
target_include_directories(ptx2gcn_cuda INTERFACE ..)
set_target_properties(ptx2gcn_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
ptx2gcn_export_api(ptx2gcn_cuda ${CMAKE_CURRENT_SOURCE_DIR}/exports.txt cuda/lacking.h ""
                   "cu*; ptx2gcn_cuda_*")
