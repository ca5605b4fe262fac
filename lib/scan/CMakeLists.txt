add_library(ptx2gcn_stored STATIC stored.c)

pkg_check_modules(COMPRESSION REQUIRED IMPORTED_TARGET liblz4 libzstd)
add_library(ptx2gcn_scan STATIC host.c scan.c text.c)
target_link_libraries(ptx2gcn_scan
  PUBLIC ptx2gcn_stored ptx2gcn_support
  PRIVATE ptx2gcn_format ptx2gcn_os PkgConfig::COMPRESSION)
