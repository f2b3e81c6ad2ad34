# Warnings and sanitizers, for every target of the project's own.
function(use_project_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
                         -fPIC -pthread -ffp-contract=off -fno-semantic-interposition $<$<BOOL:${TRAINSIM_WERROR}>:-Werror>
                         # GCC 12 reports overlaps in std::string's operator+ that cannot happen (its bug 105329).
                         "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-stringop-overread>")
  target_compile_definitions(${target} PRIVATE TRAINSIM_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TRAINSIM_UNITY} UNITY_BUILD_BATCH_SIZE 32)
  if(TRAINSIM_SANITIZE)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined,float-cast-overflow
                           -fno-sanitize-recover=all $<$<BOOL:${TRAINSIM_FUZZ}>:-fsanitize=fuzzer-no-link>)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endif()
endfunction()

# A target's include path holds only its own paths and those of the layers that it uses, so including
# any other layer fails to compile.
function(build_from target)
  cmake_parse_arguments(layer "" "" "USES;PRIVATELY" ${ARGN})
  set(view ${PROJECT_BINARY_DIR}/views/${target})
  foreach(path IN LISTS layer_UNPARSED_ARGUMENTS)
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
      file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${path}/*.cpp)
    else()
      set(sources ${PROJECT_SOURCE_DIR}/${path})
    endif()
    target_sources(${target} PRIVATE ${sources})
    cmake_path(GET path PARENT_PATH parent)
    file(MAKE_DIRECTORY ${view}/${parent})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${view}/${path} SYMBOLIC)
  endforeach()
    use_project_options(${target})
  if(target STREQUAL trainsim_basics)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools/cmake/common.hpp)
  else()
    target_precompile_headers(${target} REUSE_FROM trainsim_basics)
  endif()
  target_include_directories(${target} PUBLIC ${view})
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATELY})
endfunction()

function(add_layer name)
  add_library(trainsim_${name} STATIC)
  build_from(trainsim_${name} ${ARGN})
endfunction()

function(add_program target)
  add_executable(${target})
  build_from(${target} ${ARGN})
endfunction()
