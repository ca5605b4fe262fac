add_library(ptx2gcn_closed OBJECT closed.c)
target_include_directories(ptx2gcn_closed PRIVATE ..)

function(stand_in name)
  ptx2gcn_replace_library(${name} VERSIONS ${ARGN} HEADER closed/closed.h SOURCES ${name}.c
                          LIBRARIES ptx2gcn_closed)
endfunction()

stand_in(cudnn 8 9)
stand_in(cufft 10 11 12)
stand_in(curand 10)
stand_in(cusolver 11 12)
stand_in(cusparse 11 12)
