# Backend modules, and the two calls that an operation's folder needs.

# The program and each module carry their commit, so that a module left over from another build is known as such.
set(version_source ${PROJECT_BINARY_DIR}/version.cpp)
add_custom_target(read_commit BYPRODUCTS ${version_source} COMMENT "Reading the commit"
  COMMAND ${CMAKE_COMMAND} -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DOUTPUT=${version_source} -DVERSION=${PROJECT_VERSION}
          -DBUILD_TYPE=$<CONFIG> -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
add_library(version STATIC ${version_source})
add_dependencies(version read_commit)

# bench_add_module(TARGET BACKEND FILE_NAME SOURCES...): a module that serves BACKEND.
function(bench_add_module target backend file_name)
  add_library(${target} MODULE $<TARGET_OBJECTS:module_entry> ${ARGN})
  target_link_libraries(${target} PRIVATE bench_sdk version)
  target_link_options(${target} PRIVATE LINKER:--no-undefined
                      LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/module.map)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file_name}
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/bench)
  set_property(GLOBAL APPEND PROPERTY BENCH_MODULES ${target})
  set_property(GLOBAL APPEND PROPERTY BENCH_MODULES_${backend} ${target})
endfunction()

# bench_implement(BACKEND SOURCES...): adds to each of the backend's modules, if it is built at all.
# The objects go straight in, since a static archive would drop the ones that only register themselves.
function(bench_implement backend)
  get_property(modules GLOBAL PROPERTY BENCH_MODULES_${backend})
  foreach(module IN LISTS modules)
    foreach(source IN LISTS ARGN)
      if(BENCH_JOINS_KERNELS AND backend MATCHES "^(cuda|hopper)$" AND source MATCHES "\\.cu$")
        set_property(TARGET ${module} APPEND PROPERTY BENCH_KERNELS ${CMAKE_CURRENT_SOURCE_DIR}/${source})
      else()
        target_sources(${module} PRIVATE ${source})
      endif()
    endforeach()
  endforeach()
endfunction()

# bench_join_kernels(TARGET): compiles the kernels that bench_implement has held back as a few large files, since nvcc and
# clang-tidy spend much of a small file's time on its headers. CMake's own unity build has CUDA only from 3.31 on.
# The files of one folder share a namespace, so they are dealt to different ones. Those of matmul come last, since their
# names are visible to all others.
function(bench_join_kernels target)
  set(file_count 6)
  get_property(sources TARGET ${target} PROPERTY BENCH_KERNELS)
  set(shared ${sources})
  list(FILTER shared INCLUDE REGEX "/kernels/matmul/")
  list(FILTER sources EXCLUDE REGEX "/kernels/matmul/")
  set(number 0)
  foreach(source IN LISTS sources shared)
    math(EXPR number "${number} % ${file_count} + 1")
    string(APPEND text_${number} "#include \"${source}\"\n")
  endforeach()
  foreach(number RANGE 1 ${file_count})
    if(text_${number})
      set(file ${CMAKE_CURRENT_BINARY_DIR}/Unity/${target}_${number}.cu)
      file(CONFIGURE OUTPUT ${file} CONTENT "${text_${number}}" @ONLY)
      target_sources(${target} PRIVATE ${file})
    endif()
  endforeach()
endfunction()

# bench_operation(SOURCES...): an operation's sizes, counts and reference.
function(bench_operation)
  target_sources(operations PRIVATE ${ARGN})
endfunction()
