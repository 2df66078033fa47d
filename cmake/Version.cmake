# Run at build time, so that the commit is that of the sources and not of the last configure.
set(COMMIT "$ENV{BENCH_COMMIT}")
if(NOT COMMIT AND EXISTS ${SOURCE_DIR}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=* WORKING_DIRECTORY ${SOURCE_DIR}
                  OUTPUT_VARIABLE COMMIT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT COMMIT)
  set(COMMIT unknown)
endif()
string(TOLOWER "${BUILD_TYPE}" BUILD_TYPE)
configure_file(${SOURCE_DIR}/bench/machine/version.cpp.in ${OUTPUT} @ONLY)
