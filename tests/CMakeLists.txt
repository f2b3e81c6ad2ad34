if(TRAINSIM_FUZZ)
  add_executable(fuzz_parsers fuzz/parsers.cpp)
  use_project_options(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE trainsim_formats -fsanitize=fuzzer)
  return()
endif()

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_library(test_cases OBJECT ${sources})
use_project_options(test_cases)
set_target_properties(test_cases PROPERTIES UNITY_BUILD_BATCH_SIZE 20)
target_compile_options(test_cases PRIVATE -O0)
target_compile_definitions(test_cases PRIVATE TRAINSIM_ROOT="${PROJECT_SOURCE_DIR}" TRAINSIM_PROGRAM="$<TARGET_FILE:trainsim_cli>")
target_include_directories(test_cases PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_cases PUBLIC trainsim_library GTest::gtest_main GTest::gmock nlohmann_json::nlohmann_json rapidcheck)

add_executable(tests)
use_project_options(tests)
target_link_libraries(tests PRIVATE test_cases)
add_dependencies(tests trainsim_cli)
gtest_discover_tests(tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

# The same cases, with the layers that read files and that simulate compiled again under ASan and UBSan.
add_sanitized_copy(sanitized_simulation basics hardware architecture training models engine step run cluster)
add_sanitized_copy(sanitized_reading text keys formats)
add_executable(sanitized_tests EXCLUDE_FROM_ALL $<TARGET_OBJECTS:sanitized_simulation> $<TARGET_OBJECTS:sanitized_reading>)
target_link_libraries(sanitized_tests PRIVATE test_cases -fsanitize=address,undefined)

add_test(NAME accuracy COMMAND trainsim-accuracy check WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
foreach(script examples page slurm)
  add_test(NAME ${script} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE:trainsim_cli>)
  set_tests_properties(${script} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()

add_test(NAME names COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/docs/names.sh $<TARGET_FILE:trainsim_cli>)

foreach(face python web)
  add_test(NAME ${face} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${face}/run.sh $<TARGET_FILE:trainsim_cli>)
  # Both may install packages.
  set_tests_properties(${face} PROPERTIES TIMEOUT 600 RESOURCE_LOCK packages)
endforeach()

# The longest start first, so that no core waits for them at the end.
set_tests_properties(accuracy examples web python PROPERTIES COST 100)

add_executable(library_user released/library_user.cpp)
use_project_options(library_user)
target_link_libraries(library_user PRIVATE trainsim::trainsim)
add_test(NAME released COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/released/check.sh $<TARGET_FILE:trainsim_cli>
                               $<TARGET_FILE:library_user>)
