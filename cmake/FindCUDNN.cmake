# Defines CUDNN::cudnn. Looks in CUDNN_ROOT, in what conda and modules set, beside the CUDA toolkit, in the system's
# folders and in pip's wheels.
set(hints ENV CUDNN_HOME ENV CUDNN_PATH ENV EBROOTCUDNN ENV CONDA_PREFIX ${CUDAToolkit_LIBRARY_ROOT} ${CUDAToolkit_INCLUDE_DIRS})
find_path(CUDNN_INCLUDE_DIR cudnn_version.h HINTS ${hints} ENV CPATH PATHS ${BENCH_WHEEL_FOLDERS} PATH_SUFFIXES include)

if(CUDNN_INCLUDE_DIR)
  # Beside its own headers first, so that two copies are not mixed.
  find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 NAMES_PER_DIR NO_DEFAULT_PATH HINTS ${CUDNN_INCLUDE_DIR}/..
               PATH_SUFFIXES lib64 lib)
  find_library(CUDNN_LIBRARY NAMES cudnn libcudnn.so.9 HINTS ${CUDAToolkit_LIBRARY_DIR})
  file(STRINGS ${CUDNN_INCLUDE_DIR}/cudnn_version.h lines REGEX "^#define CUDNN_(MAJOR|MINOR|PATCHLEVEL) ")
  string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
  list(JOIN numbers "." CUDNN_VERSION)
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CUDNN REQUIRED_VARS CUDNN_LIBRARY CUDNN_INCLUDE_DIR VERSION_VAR CUDNN_VERSION)

if(CUDNN_FOUND AND NOT TARGET CUDNN::cudnn)
  add_library(CUDNN::cudnn SHARED IMPORTED)
  set_target_properties(CUDNN::cudnn PROPERTIES IMPORTED_LOCATION ${CUDNN_LIBRARY}
                                                INTERFACE_INCLUDE_DIRECTORIES ${CUDNN_INCLUDE_DIR})
endif()
