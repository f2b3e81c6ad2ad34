cmake_minimum_required(VERSION 3.25)
project(trainsim VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Simulates a training run on a GPU cluster: step time, MFU, goodput, power and cost")

option(TRAINSIM_TESTS "Build the tests and the project's own tools" OFF)
option(TRAINSIM_WERROR "Treat warnings as errors" OFF)
option(TRAINSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(TRAINSIM_FUZZ "Build the libFuzzer targets; needs Clang and TRAINSIM_SANITIZE" OFF)
option(TRAINSIM_UNITY "Compile each layer's files as one, which is about three times as fast" ON)
# Whoever builds the tests changes the code, and layers that are apart rebuild sooner and have their includes checked.
set(join_by_default ON)
if(TRAINSIM_TESTS)
  set(join_by_default OFF)
endif()
option(TRAINSIM_JOIN "Compile several layers as one, which makes a first build faster" ${join_by_default})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_FLAGS_RELEASE "-O2")
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(tools/cmake/dependencies.cmake)
include(tools/cmake/layers.cmake)
include(tools/cmake/embed.cmake)

begin_group(simulation -O2)
add_layer(basics models/input_error.hpp models/limits.hpp models/names.hpp models/random.hpp models/remarks.hpp
          models/show.cpp models/show.hpp models/units.hpp USES Boost::headers fmt::fmt)
add_layer(hardware models/hardware models/fabric models/collectives USES trainsim_basics)
add_layer(architecture models/architecture USES trainsim_hardware)
add_layer(training models/training models/workload USES trainsim_architecture)
add_layer(models models/reliability models/facility models/evidence models/scheduling models/deployment.hpp models/scenario.hpp
          models/cluster.hpp models/plan.hpp USES trainsim_training)

add_layer(engine sim/engine USES trainsim_hardware cereal::cereal PRIVATELY PkgConfig::SimGrid Boost::context)
add_layer(step sim/step USES trainsim_engine trainsim_models)
add_layer(run sim/run USES trainsim_engine trainsim_models)
add_layer(cluster sim/cluster USES trainsim_step trainsim_run)

# The rest spends no time that is worth the slower build.
begin_group(reading -Og)
add_layer(text sim/text USES trainsim_basics PkgConfig::RE2 PRIVATELY ICU::uc ICU::i18n date::date)
# GCC sees uninitialised values inside the date library's parser.
real_target(text trainsim_text)
target_compile_options(${text} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
add_layer(keys sim/keys USES trainsim_text trainsim_models)
add_layer(formats sim/formats USES trainsim_keys
          PRIVATELY yaml-cpp pugixml::pugixml nlohmann_json::nlohmann_json PkgConfig::Toml Boost::iostreams)

begin_group(answering -Og)
add_layer(study sim/study USES trainsim_cluster trainsim_keys PRIVATELY Eigen3::Eigen)
add_layer(report sim/report USES trainsim_study trainsim_formats
          PRIVATELY nlohmann_json::nlohmann_json)
add_layer(library sim/library USES trainsim_report)
real_target(library trainsim_library)
target_include_directories(${library} PRIVATE sim/library/include)

file(GLOB_RECURSE presets CONFIGURE_DEPENDS models/*.yaml models/*.json)
embed_files(trainsim_formats preset_files ${presets})
file(GLOB families CONFIGURE_DEPENDS sim/formats/hugging_face/*.yaml)
embed_files(trainsim_formats hugging_face_files ${families})
file(GLOB_RECURSE examples CONFIGURE_DEPENDS scenarios/*.yaml platforms/*.yaml platforms/*-rails.xml)
list(FILTER examples EXCLUDE REGEX "/scenarios/own-cluster/")
embed_files(trainsim_formats example_files ${examples} ROOT ${PROJECT_SOURCE_DIR})
file(GLOB page CONFIGURE_DEPENDS sim/report/page/*.html sim/report/page/*.css sim/report/page/*.js)
embed_files(trainsim_report page_files ${page} ${TRAINSIM_CHART_JS} ${PROJECT_SOURCE_DIR}/docs/glossary.md)

begin_group(serving -Og)
add_layer(process tools/process USES trainsim_basics PRIVATELY Boost::filesystem)
add_layer(server tools/web/server USES trainsim_report trainsim_process PRIVATELY PkgConfig::Httplib nlohmann_json::nlohmann_json)
file(GLOB what_if CONFIGURE_DEPENDS tools/web/page/*)
embed_files(trainsim_server what_if_files ${what_if})

add_layer(commands tools/cli USES trainsim_library trainsim_server CLI11::CLI11 spdlog::spdlog)

real_target(commands trainsim_commands)
add_executable(trainsim_cli $<TARGET_OBJECTS:${commands}>)
use_project_options(trainsim_cli)
target_link_libraries(trainsim_cli PRIVATE trainsim_commands)
set_target_properties(trainsim_cli PROPERTIES OUTPUT_NAME trainsim)

add_library(trainsim SHARED $<TARGET_OBJECTS:${library}>)
add_library(trainsim::trainsim ALIAS trainsim)
use_project_options(trainsim)
target_compile_features(trainsim PUBLIC cxx_std_20)
target_include_directories(trainsim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sim/library/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(trainsim PRIVATE trainsim_report)
target_link_options(trainsim PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(trainsim PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

include(tools/cmake/install.cmake)

if(PROJECT_IS_TOP_LEVEL)
  foreach(benchmark compare_folding load_with_simgrid screen_layouts)
    add_executable(${benchmark} EXCLUDE_FROM_ALL tools/bench/${benchmark}.cpp)
    target_link_libraries(${benchmark} PRIVATE trainsim_library nlohmann_json::nlohmann_json)
  endforeach()
endif()

if(TRAINSIM_TESTS)
  find_package(Ceres REQUIRED)
  add_program(trainsim-accuracy tools/accuracy USES trainsim_library Ceres::ceres nlohmann_json::nlohmann_json)
  enable_testing()
  add_subdirectory(tests)
endif()
