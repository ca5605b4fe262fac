add_library(ptx2gcn_format STATIC code_object.c elf_file.c fatbin.c)
target_link_libraries(ptx2gcn_format PUBLIC ptx2gcn_target)
