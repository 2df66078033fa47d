# The SDK is all headers.
add_library(bench_sdk INTERFACE)
target_include_directories(bench_sdk INTERFACE ${PROJECT_SOURCE_DIR})

add_library(module_entry OBJECT backends/module_entry.cpp)
target_link_libraries(module_entry PRIVATE bench_sdk)

add_library(operations OBJECT reference/matrix.cpp)
target_link_libraries(operations PUBLIC bench_sdk OpenMP::OpenMP_CXX)
target_compile_options(operations PRIVATE -ffp-contract=fast)
set_target_properties(operations PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0) # Its files share most of their text.

add_subdirectory(backends)

# Every other folder with a CMakeLists.txt is an operation.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/backends/CMakeLists.txt$")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

if(BENCH_JOINS_KERNELS AND TARGET hopper_kernels)
  bench_join_kernels(module_cuda)
  bench_join_kernels(hopper_kernels)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 13)
    # These kernels never run. Hopper's keep their optimisation, without which ptxas remarks on every wgmma.
    target_compile_options(module_cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Ofast-compile=mid>)
  endif()
endif()
