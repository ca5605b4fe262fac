# One object per job, so that the small runtime links only what it calls.
add_library(ptx2gcn_os STATIC
  clock.c
  file.c
  folder.c
  gpu_driver.c
  library.c
  output.c
  pages.c
  process.c
  rebind.c
  request.c
  worker.c)
target_link_libraries(ptx2gcn_os PUBLIC ptx2gcn_support Threads::Threads ${CMAKE_DL_LIBS})
