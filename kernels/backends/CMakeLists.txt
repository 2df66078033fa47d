# Eigen is built once for each instruction set. In one link its templates would be merged silently.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(levels x86-64 x86-64-v3 x86-64-v4)
else()
  set(levels generic)
endif()
foreach(level IN LISTS levels)
  set(module module_eigen_${level})
  bench_add_module(${module} eigen eigen-${level} eigen/module.cpp eigen/team.cpp)
  target_link_libraries(${module} PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
  target_precompile_headers(${module} PRIVATE eigen/arrays.hpp eigen/team.hpp)
  # g++ 12 warns inside its own AVX-512 headers.
  target_compile_options(${module} PRIVATE -ffp-contract=fast $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  if(NOT level STREQUAL generic)
    target_compile_options(${module} PRIVATE -march=${level} -mtune=generic)
  endif()
endforeach()

# Never built. It shows the lint those sources as one file, so that Eigen's headers are read once.
add_library(eigen_joined OBJECT EXCLUDE_FROM_ALL eigen/module.cpp eigen/team.cpp)
target_link_libraries(eigen_joined PRIVATE bench_sdk Eigen3::Eigen OpenMP::OpenMP_CXX)
set_target_properties(eigen_joined PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_property(GLOBAL APPEND PROPERTY BENCH_MODULES_eigen eigen_joined)

add_subdirectory(onednn)

if(NOT CUDAToolkit_FOUND)
  return()
endif()

# The static runtime lets a module load, and say what is wrong, on a machine with no CUDA libraries.
bench_add_module(module_cuda cuda cuda cuda/describe.cpp cuda/gpu_device.cpp cuda/nvml.cpp cuda/stream_kernels.cu)
target_link_libraries(module_cuda PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})

if(CUDAToolkit_VERSION VERSION_LESS 12.5)
  # The module still opens the device for the libraries.
  message(WARNING "The own CUDA kernels need cuda::ptx from CUDA 12.5 or newer; building only the libraries' paths")
  set_property(GLOBAL PROPERTY BENCH_MODULES_cuda "")
else()
  # wgmma needs the target sm_90a, which no other card runs. bench_implement(hopper ...) adds to this part of the module.
  add_library(hopper_kernels OBJECT)
  target_link_libraries(hopper_kernels PRIVATE bench_sdk CUDA::cudart_static)
  set_target_properties(hopper_kernels PROPERTIES CUDA_ARCHITECTURES 90a-real)
  set_property(GLOBAL PROPERTY BENCH_MODULES_hopper hopper_kernels)
  target_link_libraries(module_cuda PRIVATE hopper_kernels)
endif()

if(TARGET CUDA::cublas AND TARGET CUDA::cublasLt)
  bench_add_module(module_cublas cublas cublas cublas/handles.cpp cublas/matmul.cpp)
  target_link_libraries(module_cublas PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cublasLt)
endif()

add_subdirectory(cudnn)

# In a build for tests without a GPU, the libraries' paths only have to compile and load.
foreach(target module_cublas module_cudnn cudnn_graph)
  if(BENCH_JOINS_KERNELS AND TARGET ${target})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  endif()
endforeach()
