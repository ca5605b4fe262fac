# Writes OUTPUT, a C file that names the code generator by a hash of SOURCES and LLVM_VERSION.
set(text "${LLVM_VERSION}")
foreach(source IN LISTS SOURCES)
  file(SHA256 "${source}" hash)
  string(APPEND text " ${hash}")
endforeach()
string(SHA256 hash "${text}")
string(SUBSTRING "${hash}" 0 16 hash)
file(WRITE "${OUTPUT}" "#include \"store/name.h\"\n\nconst char STORE_GENERATOR[] = \"${hash}\";\n")
