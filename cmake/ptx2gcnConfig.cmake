# find_package(ptx2gcn). Written by hand, so that one file serves a build tree and an installation.

function(_ptx2gcn_import)
  file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" here)
  file(REAL_PATH "${here}/../../.." prefix)
  add_executable(ptx2gcn::ptx2gcn IMPORTED)
  add_executable(ptx2gcn::sim IMPORTED)
  add_library(ptx2gcn::compiler SHARED IMPORTED)
  add_library(ptx2gcn::runtime SHARED IMPORTED)
  add_library(ptx2gcn::runtime_static STATIC IMPORTED)

  set(names ptx2gcn sim compiler runtime runtime_static)
  set(files bin/ptx2gcn bin/ptx2gcn-sim lib/libptx2gcn.so lib/libptx2gcn_rt.so lib/libptx2gcn_rt.a)
  foreach(name file IN ZIP_LISTS names files)
    set_target_properties(ptx2gcn::${name} PROPERTIES IMPORTED_LOCATION "${prefix}/${file}"
      INTERFACE_INCLUDE_DIRECTORIES "${prefix}/include")
  endforeach()
  set_property(TARGET ptx2gcn::runtime_static PROPERTY INTERFACE_LINK_LIBRARIES pthread dl)
endfunction()

if(CMAKE_VERSION VERSION_LESS 3.25)
  set(ptx2gcn_FOUND FALSE)
  set(ptx2gcn_NOT_FOUND_MESSAGE "ptx2gcn needs CMake 3.25 or later")
  return()
endif()
if(NOT TARGET ptx2gcn::ptx2gcn)
  _ptx2gcn_import()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/ptx2gcnKernels.cmake")
