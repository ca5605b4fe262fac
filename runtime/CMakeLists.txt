# What the runtime and the CUDA libraries share.
add_library(ptx2gcn_core OBJECT
  core/error.c
  core/gpu.c
  core/hip.c
  core/kernel.c
  core/module.c
  core/print.c
  core/services.c
  core/variables.c)
target_include_directories(ptx2gcn_core PUBLIC .)
target_link_libraries(ptx2gcn_core PUBLIC ptx2gcn_format ptx2gcn_target ptx2gcn_os ptx2gcn_support)

add_library(ptx2gcn_rt_api OBJECT runtime.c)
target_link_libraries(ptx2gcn_rt_api PRIVATE ptx2gcn_core)

add_library(ptx2gcn_rt SHARED)
target_link_libraries(ptx2gcn_rt PRIVATE ptx2gcn_rt_api ptx2gcn_core)
target_link_options(ptx2gcn_rt PRIVATE LINKER:--gc-sections,-z,nodelete)
set_target_properties(ptx2gcn_rt PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# The static library is one object with only the public names left global, so that it needs no other
# archive and cannot clash with a program's own names.
set(whole ${CMAKE_CURRENT_BINARY_DIR}/ptx2gcn_rt.o)
set(parts $<TARGET_OBJECTS:ptx2gcn_rt_api> $<TARGET_OBJECTS:ptx2gcn_core>)
foreach(library format target os support)
  list(APPEND parts $<TARGET_FILE:ptx2gcn_${library}>)
endforeach()
add_custom_command(OUTPUT ${whole}
  COMMAND ${CMAKE_LINKER} -r -o ${whole} ${parts}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole}
  DEPENDS ptx2gcn_rt_api ptx2gcn_core ${parts}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(ptx2gcn_rt_static STATIC ${whole})
target_link_libraries(ptx2gcn_rt_static INTERFACE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(ptx2gcn_rt_static PROPERTIES OUTPUT_NAME ptx2gcn_rt LINKER_LANGUAGE C
                      ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(exports.cmake)
add_subdirectory(cuda)
add_subdirectory(cudart)

include(replace.cmake)
add_subdirectory(blas)
add_subdirectory(closed)
add_subdirectory(nvrtc)
