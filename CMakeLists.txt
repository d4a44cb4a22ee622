cmake_minimum_required(VERSION 3.25)
project(heatlens VERSION 0.1.0 LANGUAGES C CXX)

set(HEATLENS_SHARED_DIR "" CACHE PATH "Folder of reference workloads and corpus, for more tests")
set(HEATLENS_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")
option(HEATLENS_FUZZ "Instrument for libFuzzer, and link the fuzz targets" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)
include(cmake/layers.cmake)

add_subdirectory(indexer)
add_subdirectory(runner)
add_subdirectory(providers)
add_subdirectory(lsp)
add_subdirectory(cli)
include(cmake/install.cmake)
enable_testing()
add_subdirectory(tests)
