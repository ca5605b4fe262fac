pkg_check_modules(MSGPACK REQUIRED IMPORTED_TARGET msgpack)
add_library(ptx2gcn_link STATIC elf_writer.c image.c link.c manifest.c metadata.c object.c)
target_link_libraries(ptx2gcn_link PUBLIC ptx2gcn_format ptx2gcn_support PRIVATE PkgConfig::MSGPACK)
