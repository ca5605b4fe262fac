add_library(ptx2gcn_target STATIC target.c)

add_library(ptx2gcn_target_names STATIC cards.c names.c)
target_link_libraries(ptx2gcn_target_names PUBLIC ptx2gcn_target ptx2gcn_support)
