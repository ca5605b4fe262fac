# Ordinary builds only compile the harnesses; scripts/fuzz links them with libFuzzer.
function(add_fuzzer name)
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    add_executable(fuzz-${name} ${name}.c)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${name} OBJECT ${name}.c)
  endif()
  target_link_libraries(fuzz-${name} PRIVATE ${ARGN})
endfunction()

add_fuzzer(fatbin ptx2gcn_format)
add_fuzzer(ptx ptx2gcn_codegen ptx2gcn_ptx ptx2gcn_scan)
add_fuzzer(scan ptx2gcn_scan)
