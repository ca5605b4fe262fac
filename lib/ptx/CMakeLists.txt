find_program(RE2C re2c REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_custom_command(OUTPUT lexer.c
  COMMAND ${RE2C} --no-generation-date --no-debug-info -W -o lexer.c ${CMAKE_CURRENT_SOURCE_DIR}/lexer.re
  DEPENDS lexer.re VERBATIM)

add_library(ptx2gcn_ptx STATIC annotation.c body.c call.c check.c data.c expression.c function.c
  initialiser.c instruction.c link.c matrix.c module.c names.c opcode.c operand.c parser.c unit.c
  variable.c
  ${CMAKE_CURRENT_BINARY_DIR}/lexer.c)
target_link_libraries(ptx2gcn_ptx PUBLIC ptx2gcn_support PRIVATE PkgConfig::XXHASH)
