find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
include(GoogleTest)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE bench_claims bench_crossover bench_gate bench_doctor operations GTest::gtest_main)
target_compile_options(unit_tests PRIVATE -O0)
# Most of a file's time goes to the same headers, so they are compiled as one. Their helpers need distinct names.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(unit_tests PRIVATE BENCH_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

# Stands in for any backend, with scripted times and faults. It lies outside the folder that bench looks in.
bench_add_module(fake_module fake fake fake/module.cpp)
target_link_libraries(fake_module PRIVATE bench_support ${CMAKE_DL_LIBS})
set_target_properties(fake_module PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Slows one of a real module's cases, for trials of the gate.
add_library(planted_module MODULE fake/planted_slowdown.cpp ../bench/worker/module.cpp)
target_link_libraries(planted_module PRIVATE bench_sdk fmt::fmt ${CMAKE_DL_LIBS})
set_target_properties(planted_module PROPERTIES PREFIX "" OUTPUT_NAME planted)

# Plays libcuda and NVML, and with other SONAMEs, libraries in broken trees.
add_library(mock_driver MODULE fake/driver.cpp)
target_link_options(mock_driver PRIVATE LINKER:-soname,libcusolver.so.10)
set_target_properties(mock_driver PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET default)

# The tests compile these as a user would. This target only shows them to the lint.
add_library(examples OBJECT EXCLUDE_FROM_ALL ../examples/plugin/add.cpp ../examples/plugin/row_sums.cpp fake/faulty_plugin.cpp
            $<$<BOOL:${CUDAToolkit_FOUND}>:../examples/plugin/my_gemm.cu>)
target_include_directories(examples PRIVATE ${PROJECT_BINARY_DIR}/include)

# scripts/fuzz builds it with libFuzzer. Here it replays the corpus.
target_sources(unit_tests PRIVATE fuzz/readers.cpp)

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli.${name} COMMAND Python3::Interpreter -B ${script})
  set_tests_properties(cli.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                       ENVIRONMENT "BENCH=$<TARGET_FILE:bench>;BENCH_MOCK_DRIVER=$<TARGET_FILE:mock_driver>;CMAKE=${CMAKE_COMMAND};BENCH_FAKE_MODULE=$<TARGET_FILE:fake_module>")
endforeach()
