add_compile_options(-Wall -Wextra -Wno-missing-designated-field-initializers
                    -Wno-missing-field-initializers)
# libstdc++ 12's stable_sort calls a function that it also deprecates.
add_compile_options(-Wno-deprecated-declarations)
# Cache keys hold it.
add_link_options(LINKER:--build-id)
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${PROTOZERO_INCLUDE_DIR})
if(HEATLENS_SANITIZE)
  # LLVM's own classes may come without type information, which the vptr check needs.
  add_compile_options(-fsanitize=${HEATLENS_SANITIZE} -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HEATLENS_SANITIZE})
  # Builds several times as fast.
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG")
endif()
if(HEATLENS_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # Lets ccache reuse what was built with a precompiled header.
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp")
endif()

set(HEATLENS_COMMON_HEADERS
    <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <set>
    <string> <thread> <vector> <boost/unordered/unordered_flat_map.hpp> <llvm/ADT/DenseMap.h>
    <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h>
    <llvm/Support/EndianStream.h> <llvm/Support/Error.h> <llvm/Support/FileSystem.h>
    <llvm/Support/FormatVariadic.h> <llvm/Support/Path.h>)

# Makes a library of the C++ files in and below the current folder.
function(heatlens_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()
