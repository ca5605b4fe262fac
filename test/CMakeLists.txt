configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_subdirectory(format)
add_subdirectory(fuzz)
add_subdirectory(sim/gpu)
