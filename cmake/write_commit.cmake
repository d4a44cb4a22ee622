# cmake -DSOURCE=FOLDER -DHEADER=FILE -P write_commit.cmake
# Defines HEATLENS_COMMIT in the header, which is left untouched if it has that value already.
cmake_minimum_required(VERSION 3.25)

set(git git --no-optional-locks -C ${SOURCE})
# Without this check, a copy inside another repository would take that one's commit.
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND ${git} rev-parse --verify --short=10 HEAD
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND ${git} status --porcelain --untracked-files=no
                  OUTPUT_VARIABLE changes ERROR_QUIET)
endif()
if("${commit}" STREQUAL "")
  set(commit unknown)
elseif(NOT changes STREQUAL "")
  string(APPEND commit -modified)
endif()
file(CONFIGURE OUTPUT ${HEADER} CONTENT "#define HEATLENS_COMMIT \"${commit}\"\n")
