# Sets `result` to the words of a list file, with each {A,B} expanded as a shell does.
function(ptx2gcn_read_names list_file result)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list_file})
  file(STRINGS ${list_file} lines REGEX "^[^#]")
  string(REPLACE " " ";" patterns "${lines}")
  set(names "")
  foreach(words IN LISTS patterns)
    while(words MATCHES "{([^}]*)}")
      string(REPLACE "," ";" choices "${CMAKE_MATCH_1}")
      set(expanded "")
      foreach(word IN LISTS words)
        string(REGEX MATCH "^([^{]*){[^}]*}(.*)" word ${word})
        foreach(choice IN LISTS choices)
          list(APPEND expanded ${CMAKE_MATCH_1}${choice}${CMAKE_MATCH_2})
        endforeach()
      endforeach()
      set(words ${expanded})
    endwhile()
    list(APPEND names ${words})
  endforeach()
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Gives a library every name of a CUDA API, so that any program links. The words of `list_file` are:
#   NEW=OLD               a second name for a function
#   NAME_ptsz, NAME_ptds  NAME on the per-thread default stream; see cuda/per_thread.h
#   NAME                  a function that we lack; `header` defines LACKING(NAME)
# Only names that match `patterns` are exported, under the symbol version `version` if not empty.
function(ptx2gcn_export_api target list_file header version patterns)
  ptx2gcn_read_names(${list_file} words)
  set(source "#include \"${header}\"\n")
  foreach(word IN LISTS words)
    if(word MATCHES "=")
      string(REPLACE "=" " = " assignment ${word})
      string(APPEND aliases "${assignment};\n")
    elseif(word MATCHES "^(.*)_pt(sz|ds)$")
      string(APPEND per_thread "PER_THREAD(${word}, ${CMAKE_MATCH_1})\n")
    else()
      string(APPEND source "LACKING(${word})\n")
    endif()
  endforeach()

  set(base ${CMAKE_CURRENT_BINARY_DIR}/${target}_exports)
  file(CONFIGURE OUTPUT ${base}.c CONTENT "${source}")
  if(per_thread)
    file(CONFIGURE OUTPUT ${base}_per_thread.c
         CONTENT "#include \"cuda/per_thread.h\"\n${per_thread}")
    target_sources(${target} PRIVATE ${base}_per_thread.c)
  endif()
  file(CONFIGURE OUTPUT ${base}.ld CONTENT "${aliases}")
  file(CONFIGURE OUTPUT ${base}.map CONTENT "${version} { global: ${patterns}; local: *; };\n")
  target_sources(${target} PRIVATE ${base}.c)
  # Exit handlers and thread-local state live here, so the library must survive dlclose.
  target_link_options(${target} PRIVATE ${base}.ld "LINKER:--version-script=${base}.map"
                      LINKER:-Bsymbolic,--gc-sections,-z,nodelete)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${base}.ld;${base}.map"
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ptx2gcn/cuda)
endfunction()
