# One target a folder, which may include only the folders that it links: scripts/lib/layers.py holds it to that.
function(bench_layer folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main.cpp$")
  add_library(bench_${folder} STATIC ${sources})
  target_link_libraries(bench_${folder} PUBLIC fmt::fmt ${ARGN})
  # Most of a file's time goes to the same templates, so they are compiled as one.
  set_target_properties(bench_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()
# Nothing here is inside a timed region, so each folder is optimised only as far as its work repays the longer build.
add_compile_options($<$<CONFIG:Release>:-O1>)

bench_layer(support bench_sdk BoostRegex RapidJSON OpenMP::OpenMP_CXX)
bench_layer(problems bench_support)
bench_layer(records bench_support nlohmann_json::nlohmann_json)
bench_layer(trace bench_records bench_problems ZLIB::ZLIB)
bench_layer(import bench_trace Threads::Threads)
bench_layer(machine bench_records version)
bench_layer(worker bench_records bench_problems benchmark::benchmark ${CMAKE_DL_LIBS})
bench_layer(run bench_machine bench_worker)
bench_layer(plugins bench_run)
bench_layer(analysis bench_records)
bench_layer(report bench_analysis)
bench_layer(experiment bench_run bench_report)
bench_layer(claims bench_experiment)
bench_layer(crossover bench_experiment)
bench_layer(gate bench_run bench_analysis bench_import)
bench_layer(doctor bench_run bench_report)
bench_layer(cli bench_plugins bench_claims bench_crossover bench_gate bench_doctor CLI11::CLI11)
# These go through whole tensors and traces.
foreach(folder worker trace)
  target_compile_options(bench_${folder} PRIVATE $<$<CONFIG:Release>:-O2>)
endforeach()
# These only steer and print.
foreach(folder machine run plugins report experiment claims crossover gate doctor cli)
  target_compile_options(bench_${folder} PRIVATE $<$<CONFIG:Release>:-Og>)
endforeach()
# Debian's static Boost.Regex cannot go into a shared object, and the tests' modules take other parts of support.
set_source_files_properties(support/patterns.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# bench_embed(LAYER TEMPLATE FILES...): builds the template into the layer, with each file's text for @its_name@.
function(bench_embed layer template)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} variable)
    file(READ ${layer}/${file} ${variable})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${layer}/${file})
  endforeach()
  configure_file(${layer}/${template} ${layer}_embedded.cpp @ONLY)
  target_sources(bench_${layer} PRIVATE ${layer}_embedded.cpp)
endfunction()
bench_embed(report assets/assets.cpp.in assets/chart.css assets/page.css assets/table.js)
bench_embed(doctor built_in.cpp.in ask_framework.py)

# The build folder is laid out like an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/bench ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels/sdk ${PROJECT_BINARY_DIR}/include/bench SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/workloads ${PROJECT_BINARY_DIR}/share/bench/workloads SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/results ${PROJECT_BINARY_DIR}/share/bench/results SYMBOLIC)
set_source_files_properties(worker/calibration.cpp PROPERTIES COMPILE_OPTIONS -O2) # The same load in any build.

add_executable(bench cli/main.cpp)
target_link_libraries(bench PRIVATE bench_cli operations)
include(Install)
