# NVIDIA's packages from pip, in the first python3 on the PATH. Sets BENCH_WHEEL_FOLDERS to their prefixes.
execute_process(OUTPUT_VARIABLE BENCH_WHEEL_FOLDERS OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET COMMAND python3 -c
  "import glob, sys; print(';'.join(found for top in sys.path if top for found in sorted(glob.glob(top + '/nvidia/cu*'))))")

# Wheels lack the unversioned links that the linker and FindCUDAToolkit look for, so the files are named.
macro(bench_complete_wheel_toolkit)
  cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH toolkit)
  cmake_path(GET toolkit PARENT_PATH toolkit)
  if(toolkit IN_LIST BENCH_WHEEL_FOLDERS)
    foreach(name cudart cublas cublasLt)
      file(GLOB versioned ${toolkit}/lib/lib${name}.so.*)
      if(versioned)
        list(GET versioned 0 CUDA_${name}_LIBRARY)
      endif()
    endforeach()
    set(CUDA_CUDART ${CUDA_cudart_LIBRARY})
    string(APPEND CMAKE_CUDA_FLAGS " -L${toolkit}/lib")
  endif()
endmacro()
