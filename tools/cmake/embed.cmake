# Compiles text files into `target`, so that the program needs no data directory. They are returned by
# trainsim::<function>(), declared in sim/formats/embedded.hpp, under "<folder>/<file>", or under their
# whole paths from the folder ROOT.
function(embed_files target function)
  cmake_parse_arguments(embed "" ROOT "" ${ARGN})
  set(source ${PROJECT_BINARY_DIR}/embedded/${function}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Doutput=${source} -Dfunction=${function} -Droot=${embed_ROOT}
            "-Dfiles=${embed_UNPARSED_ARGUMENTS}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${embed_UNPARSED_ARGUMENTS} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  # A target of its own, or `target` could not start to compile until all that it uses was linked.
  add_library(embedded_${function} OBJECT ${source})
  target_include_directories(embedded_${function} PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(embedded_${function} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  real_target(target ${target})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:embedded_${function}>)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(rows "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(REGEX MATCH "[^/]+/[^/]+$" name ${file})
    if(root)
      file(RELATIVE_PATH name ${root} ${file})
    endif()
    string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${output} "#include \"sim/formats/embedded.hpp\"\n"
       "std::span<const trainsim::EmbeddedFile> trainsim::${function}() {\n"
       "static const EmbeddedFile files[] = {\n${rows}};\nreturn files;\n}\n")
endif()
