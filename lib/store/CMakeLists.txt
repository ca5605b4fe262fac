# Stored code goes out of date when anything changes that shapes it, and only then.
set(patterns ptx/* lower/* device/* codegen/* link/* format/* target/target.*)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/lib/)
file(GLOB_RECURSE generator_sources CONFIGURE_DEPENDS ${patterns})
list(FILTER generator_sources INCLUDE REGEX "\\.(c|cpp|h|def|re|ll|txt|cmake)$")
add_custom_command(OUTPUT generator.c
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${generator_sources}" -DLLVM_VERSION=${LLVM_PACKAGE_VERSION}
          -DOUTPUT=generator.c -P ${CMAKE_CURRENT_SOURCE_DIR}/generator.cmake
  DEPENDS ${generator_sources} generator.cmake
  COMMENT "Hashing the code generator's sources"
  VERBATIM)

add_library(ptx2gcn_store STATIC entry.c generator.c key.c name.c record.c source.c store.c)
target_link_libraries(ptx2gcn_store PUBLIC ptx2gcn_format ptx2gcn_os ptx2gcn_stored)

pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET GLOBAL libzstd)
add_library(ptx2gcn_store_upkeep STATIC archive.c upkeep.c)
target_link_libraries(ptx2gcn_store_upkeep PUBLIC ptx2gcn_store PRIVATE PkgConfig::ZSTD)
