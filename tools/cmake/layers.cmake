# Warnings and sanitizers, for every target of the project's own.
function(use_project_options target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
                         -ffp-contract=off -fno-semantic-interposition $<$<BOOL:${TRAINSIM_WERROR}>:-Werror>
                         # GCC 12 reports overlaps in std::string's operator+ that cannot happen (its bug 105329).
                         $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
  target_compile_definitions(${target} PRIVATE TRAINSIM_VERSION="${PROJECT_VERSION}")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TRAINSIM_UNITY} UNITY_BUILD_BATCH_SIZE 12)
  if(TRAINSIM_SANITIZE)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined,float-cast-overflow
                           -fno-sanitize-recover=all $<$<BOOL:${TRAINSIM_FUZZ}>:-fsanitize=fuzzer-no-link>)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endif()
endfunction()

# A target's include path holds only its own directory and those of the layers that it uses, so including
# any other layer fails to compile.
function(build_from target directory)
  cmake_parse_arguments(layer "" "" "USES;PRIVATELY" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${directory}/*.cpp)
  target_sources(${target} PRIVATE ${sources})
  use_project_options(${target})

  set(view ${PROJECT_BINARY_DIR}/layers/${target})
  cmake_path(GET directory PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${directory} ${view}/${directory} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${view})
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATELY})
endfunction()

function(add_layer name directory)
  add_library(trainsim_${name} STATIC)
  build_from(trainsim_${name} ${directory} ${ARGN})
endfunction()

function(add_program target directory)
  add_executable(${target})
  build_from(${target} ${directory} ${ARGN})
endfunction()
