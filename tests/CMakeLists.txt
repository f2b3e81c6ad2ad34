if(TRAINSIM_FUZZ)
  foreach(parser scenario platform_xml incidents survey logs history launch chakra)
    add_executable(fuzz_${parser} fuzz/${parser}.cpp)
    use_project_options(fuzz_${parser})
    target_include_directories(fuzz_${parser} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(fuzz_${parser} PRIVATE trainsim_formats -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

function(add_suite name library)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  add_executable(${name} ${sources})
  use_project_options(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE TRAINSIM_ROOT="${PROJECT_SOURCE_DIR}")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE ${library} GTest::gtest_main GTest::gmock nlohmann_json::nlohmann_json rapidcheck)
  gtest_discover_tests(${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
endfunction()

# The unit tests need no SimGrid, so they can also run under the sanitizers.
add_suite(unit_tests trainsim_formats models sim/formats sim/text)
add_suite(system_tests trainsim_library sim/engine sim/step sim/run sim/study tools docs)
target_compile_definitions(system_tests PRIVATE TRAINSIM_PROGRAM="$<TARGET_FILE:trainsim_cli>")
add_dependencies(system_tests trainsim_cli)

add_test(NAME accuracy COMMAND trainsim-accuracy check WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
foreach(script examples page slurm)
  add_test(NAME ${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:trainsim_cli>)
  set_tests_properties(${script} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

foreach(face python web)
  add_test(NAME ${face} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${face}/run.sh $<TARGET_FILE:trainsim_cli>)
  # Both may install packages.
  set_tests_properties(${face} PROPERTIES TIMEOUT 600 RESOURCE_LOCK packages)
endforeach()

add_executable(library_user released/library_user.cpp)
use_project_options(library_user)
target_link_libraries(library_user PRIVATE trainsim::trainsim)
add_test(NAME released COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/released/check.sh $<TARGET_FILE:trainsim_cli>
                               $<TARGET_FILE:library_user>)
