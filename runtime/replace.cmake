# Builds libNAME.so.VERSION, the target ptx2gcn_NAME<major>, for each of VERSIONS, and links
# libNAME.so to the last. SOURCES see LIBRARY_MAJOR. NAME.txt lists the other names to export; see
# exports.cmake.
function(ptx2gcn_replace_library name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" HEADER "VERSIONS;SOURCES;LIBRARIES")
  set(names ${CMAKE_CURRENT_SOURCE_DIR}/${name}.txt)
  foreach(version IN LISTS the_VERSIONS)
    string(REGEX MATCH "^[0-9]+" major ${version})
    set(target ptx2gcn_${name}${major})
    add_library(${target} SHARED ${the_SOURCES})
    target_compile_definitions(${target} PRIVATE LIBRARY_MAJOR=${major})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
    target_link_libraries(${target} PRIVATE ${the_LIBRARIES})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${version}
                          BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
    ptx2gcn_export_api(${target} ${names} ${the_HEADER} lib${name}.so.${version} "${name}*")
  endforeach()
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE_NAME:${target}>
            $<TARGET_FILE_DIR:${target}>/lib${name}.so)
  install(FILES $<TARGET_FILE_DIR:${target}>/lib${name}.so DESTINATION lib/ptx2gcn/cuda
          COMPONENT runtime)
endfunction()
