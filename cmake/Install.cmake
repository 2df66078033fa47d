# `cmake --install`, a relocatable tarball and a .deb. The program finds the rest from its own place, so the folders
# are the same on every distribution.
get_property(modules GLOBAL PROPERTY BENCH_MODULES)
set_target_properties(bench PROPERTIES INSTALL_RPATH $ORIGIN/../lib/bench/runtime)
# The modules also remember where the build found NVIDIA's libraries. LD_LIBRARY_PATH comes before that.
set_target_properties(${modules} PROPERTIES INSTALL_RPATH $ORIGIN/runtime INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS bench RUNTIME_DEPENDENCY_SET carried DESTINATION bin)
install(TARGETS ${modules} DESTINATION lib/bench)
# Whatever a bare machine lacks. It has the C library, and the C++ library of any distribution's own compiler.
install(RUNTIME_DEPENDENCY_SET carried DESTINATION lib/bench/runtime
        PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread)\\.so)"
        POST_EXCLUDE_REGEXES "^(/usr)?/lib[^/]*/([^/]+/)?lib(stdc\\+\\+|gcc_s)\\.so")

add_custom_command(TARGET bench POST_BUILD BYPRODUCTS bench.1 bench.bash WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
                   COMMAND bench --manual > bench.1 COMMAND bench --completion > bench.bash)
install(FILES ${PROJECT_BINARY_DIR}/bench.1 DESTINATION share/man/man1)
install(FILES ${PROJECT_BINARY_DIR}/bench.bash DESTINATION share/bash-completion/completions RENAME bench)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/workloads DESTINATION share/bench)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/results/h100 ${PROJECT_SOURCE_DIR}/results/h200 DESTINATION share/bench/results
        FILES_MATCHING REGEX "/(standard|models|workloads|tables|sustained)\\.json$")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels/sdk/ DESTINATION include/bench)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(benchConfigVersion.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_SOURCE_DIR}/cmake/benchConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/benchConfigVersion.cmake
        DESTINATION lib/cmake/bench)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/bench)
install(FILES ${PROJECT_SOURCE_DIR}/results/README.md ${PROJECT_SOURCE_DIR}/results/report.md
              ${PROJECT_SOURCE_DIR}/results/report.html ${PROJECT_SOURCE_DIR}/results/chart.svg
              ${PROJECT_SOURCE_DIR}/results/wide.txt
        DESTINATION share/doc/bench/results)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/bench)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Checked micro-benchmarks of Eigen, CUDA, cuBLAS and cuDNN")
set(CPACK_PACKAGE_CONTACT "The bench project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9.]+" libc "${libc}")
string(REGEX MATCH "^[0-9]+" compiler "${CMAKE_CXX_COMPILER_VERSION}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libstdc++6 (>= ${compiler})")
if(TARGET module_onednn)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libdnnl-dev) # The one name that every release has for the library.
endif()
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(SourcePackage)
include(CPack)
