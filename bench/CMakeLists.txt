# One target a folder, each linking only what it may use. Nothing here is inside a timed region, so -O2 will do.
function(bench_layer folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main.cpp$")
  add_library(bench_${folder} STATIC ${sources})
  target_link_libraries(bench_${folder} PUBLIC fmt::fmt ${ARGN})
endfunction()
add_compile_options($<$<CONFIG:Release>:-O2>)

bench_layer(results kernels_api nlohmann_json::nlohmann_json)
bench_layer(machine bench_results OpenMP::OpenMP_CXX)
bench_layer(worker bench_results benchmark::benchmark OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
bench_layer(run bench_machine bench_worker)
bench_layer(analysis bench_results)
bench_layer(report bench_analysis)
bench_layer(studies bench_run bench_report)
bench_layer(cli bench_studies CLI11::CLI11)
set_source_files_properties(worker/module.cpp PROPERTIES COMPILE_DEFINITIONS BENCH_BUILD_ID="${BENCH_BUILD_ID}")

set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
add_custom_target(bench_version BYPRODUCTS ${version_source} COMMENT "Reading the commit"
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_source} -DVERSION=${PROJECT_VERSION}
          -DBUILD_TYPE=$<CONFIG> -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
target_sources(bench_machine PRIVATE ${version_source})
add_dependencies(bench_machine bench_version)

add_executable(bench cli/main.cpp)
target_link_libraries(bench PRIVATE bench_cli operations)
