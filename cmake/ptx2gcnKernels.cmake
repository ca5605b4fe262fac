# ptx2gcn_add_kernels(<target> SOURCES <file>... [TARGETS <gpu>...] [OPTIONS <option>...])
# docs/cmake.md describes it.

cmake_policy(VERSION 3.25)

set(PTX2GCN_TARGETS all CACHE STRING "The AMD GPUs to compile for; see 'ptx2gcn targets'")
set(PTX2GCN_CUDA_ARCH 80 CACHE STRING "The compute capability that CUDA sources are compiled for")

# Sets `command` to what turns CUDA into PTX.
function(_ptx2gcn_cuda_command command)
  if(CMAKE_CUDA_COMPILER AND NOT PTX2GCN_CUDA_COMPILER)
    set(PTX2GCN_CUDA_COMPILER "${CMAKE_CUDA_COMPILER}")
  endif()
  find_program(PTX2GCN_CUDA_COMPILER NAMES nvcc clang-22 clang
    HINTS "${CUDAToolkit_ROOT}/bin" "$ENV{CUDA_PATH}/bin" PATHS /usr/local/cuda/bin
    DOC "nvcc or clang, to compile .cu files to PTX" REQUIRED)
  cmake_path(GET PTX2GCN_CUDA_COMPILER FILENAME name)
  if(NOT name MATCHES "clang")
    set(${command} "${PTX2GCN_CUDA_COMPILER}" -x cu -ptx -arch=compute_${PTX2GCN_CUDA_ARCH}
      PARENT_SCOPE)
    return()
  endif()

  set(clang "${PTX2GCN_CUDA_COMPILER}" -x cuda --cuda-device-only -S -O3
    --cuda-gpu-arch=sm_${PTX2GCN_CUDA_ARCH} -Wno-unknown-cuda-version)
  if(NOT DEFINED PTX2GCN_CLANG_HAS_TOOLKIT)
    execute_process(COMMAND ${clang} -fsyntax-only /dev/null RESULT_VARIABLE failed
      OUTPUT_QUIET ERROR_QUIET)
    string(COMPARE EQUAL "${failed}" 0 found)
    set(PTX2GCN_CLANG_HAS_TOOLKIT ${found} CACHE BOOL "Whether clang finds CUDA's headers")
  endif()
  if(NOT PTX2GCN_CLANG_HAS_TOOLKIT)
    list(APPEND clang -nocudainc -nocudalib --cuda-feature=+ptx78
      -include "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cuda_keywords.h")
  endif()
  set(${command} ${clang} PARENT_SCOPE)
endfunction()

# A generator expression that puts `flag` before each item of `items`.
function(_ptx2gcn_prefixed result flag items)
  set(${result} "$<$<NOT:$<STREQUAL:$<JOIN:${items},>,>>:${flag}$<JOIN:${items},;${flag}>>"
    PARENT_SCOPE)
endfunction()

function(_ptx2gcn_compile_cuda target source ptx options)
  _ptx2gcn_cuda_command(command)
  foreach(property COMPILE_DEFINITIONS COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    get_property(${property} SOURCE "${source}" PROPERTY ${property})
  endforeach()
  separate_arguments(COMPILE_FLAGS NATIVE_COMMAND "${COMPILE_FLAGS}")
  list(TRANSFORM COMPILE_DEFINITIONS PREPEND -D)
  list(TRANSFORM INCLUDE_DIRECTORIES PREPEND -I)
  _ptx2gcn_prefixed(definitions -D "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  _ptx2gcn_prefixed(includes -I "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  cmake_path(GET source FILENAME name)
  add_custom_command(OUTPUT "${ptx}"
    COMMAND ${command} ${INCLUDE_DIRECTORIES} "${includes}" "${definitions}" ${options}
            ${COMPILE_DEFINITIONS} ${COMPILE_FLAGS} ${COMPILE_OPTIONS}
            -MD -MF "${ptx}.d" "${source}" -o "${ptx}"
    DEPENDS "${source}"
    DEPFILE "${ptx}.d"
    COMMENT "Compiling ${name} to PTX"
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

# Sets `result` to the start of the file's generated names, which is unique within the target.
function(_ptx2gcn_claim_name result target source)
  get_property(name SOURCE "${source}" PROPERTY PTX2GCN_NAME)
  if(NOT name)
    cmake_path(GET source STEM LAST_ONLY name)
  endif()
  get_property(taken TARGET ${target} PROPERTY _PTX2GCN_NAMES)
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  if(identifier IN_LIST taken)
    message(FATAL_ERROR "Two kernel files of '${target}' would both be called '${identifier}'. "
      "Give ${source} another name with the source file property PTX2GCN_NAME.")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY _PTX2GCN_NAMES ${identifier})
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

function(_ptx2gcn_add_file target folder source gpus options)
  _ptx2gcn_claim_name(name ${target} "${source}")
  set(ptx "${source}")
  if(NOT source MATCHES "\\.(ptx|fatbin)$")
    set(ptx "${folder}/${name}.ptx")
    _ptx2gcn_compile_cuda(${target} "${source}" "${ptx}" "${options}")
  endif()

  set(fatbin "${folder}/${name}.fatbin")
  set(header "${folder}/include/${name}_kernels.h")
  set(embedded "${folder}/${name}_kernels.c")
  if(NOT CMAKE_C_COMPILER_LOADED)
    string(APPEND embedded pp)
  endif()
  string(MAKE_C_IDENTIFIER "${target}_${name}_kernels" symbol)
  # The build tool runs several files at once already, hence few jobs for each. `embed` leaves an
  # unchanged header alone, so that a change inside a kernel recompiles no host code.
  add_custom_command(OUTPUT "${embedded}"
    BYPRODUCTS "${fatbin}" "${header}"
    COMMAND ptx2gcn::ptx2gcn -q -j 4 -t "${gpus}" -o "${fatbin}" "${ptx}"
    COMMAND ptx2gcn::ptx2gcn embed --symbol ${symbol}
            --header "${header}" -o "${embedded}" "${fatbin}"
    DEPENDS "${ptx}" ptx2gcn::ptx2gcn
    COMMENT "Compiling ${name} for AMD GPUs"
    VERBATIM)
  target_sources(${target} PRIVATE "${embedded}")
endfunction()

# Runs at the end of the caller's directory, to see the properties that are set after the call.
function(_ptx2gcn_add_files target call)
  foreach(field SOURCES TARGETS OPTIONS)
    get_property(${field} TARGET ${target} PROPERTY _PTX2GCN_${call}_${field})
  endforeach()
  list(JOIN TARGETS "," gpus)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/ptx2gcn_kernels/${target}")
  file(MAKE_DIRECTORY "${folder}/include")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}/include>")
  foreach(source IN LISTS SOURCES)
    _ptx2gcn_add_file(${target} "${folder}" "${source}" "${gpus}" "${OPTIONS}")
  endforeach()

  # Custom commands reach only the targets of their own directory.
  get_property(home TARGET ${target} PROPERTY SOURCE_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    get_property(generated TARGET ${target} PROPERTY SOURCES)
    list(FILTER generated INCLUDE REGEX "/ptx2gcn_kernels/")
    add_custom_target(${target}_kernels_${call} DEPENDS ${generated})
    add_dependencies(${target} ${target}_kernels_${call})
  endif()

  # By property, since target_link_libraries would fix which of its signatures the project may use.
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  if(NOT libraries MATCHES "ptx2gcn::runtime")
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      set_property(TARGET ${target} APPEND PROPERTY ${property} ptx2gcn::runtime_static)
    endforeach()
  endif()
endfunction()

function(ptx2gcn_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;TARGETS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: ptx2gcn_add_kernels(<target> SOURCES <file>... "
      "[TARGETS <gpu>...] [OPTIONS <option>...])")
  endif()
  if(NOT TARGET ${target})
    add_library(${target} STATIC)
  endif()
  if(NOT arg_TARGETS)
    set(arg_TARGETS "${PTX2GCN_TARGETS}")
  endif()

  get_property(call TARGET ${target} PROPERTY _PTX2GCN_CALLS)
  math(EXPR call "0${call} + 1")
  set_target_properties(${target} PROPERTIES _PTX2GCN_CALLS ${call}
    _PTX2GCN_${call}_TARGETS "${arg_TARGETS}" _PTX2GCN_${call}_OPTIONS "${arg_OPTIONS}")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    set_property(TARGET ${target} APPEND PROPERTY _PTX2GCN_${call}_SOURCES "${source}")
  endforeach()
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _ptx2gcn_add_files ${target} ${call})")
endfunction()
