# Writes bitcode.c from NAME.bc for each name in LIBRARIES.
set(text "#include \"device/bitcode.h\"\n")
foreach(name IN LISTS LIBRARIES)
  file(READ ${name}.bc hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND text "static const _Alignas(4) unsigned char ${name}[] = {${bytes}};\n")
  string(APPEND rows "{\"${name}\", ${name}, sizeof ${name}},\n")
endforeach()
file(WRITE bitcode.c "${text}const struct device_bitcode device_bitcodes[] = {\n${rows}};\n")
