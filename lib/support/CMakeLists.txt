add_library(ptx2gcn_support STATIC arena.c buffer.c diag.c map.c memory.c)
