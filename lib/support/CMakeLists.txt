add_library(ptx2gcn_support STATIC arena.c buffer.c diag.c memory.c)
