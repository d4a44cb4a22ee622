# shellcheck shell=bash
# What every script that compiles heatlens needs. Sourcing it enters the project's folder.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
# shellcheck source=scripts/lib/packages.sh
source scripts/lib/packages.sh

export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime

require_build_packages() {
  require_packages cmake ninja-build ccache g++ "clang-$llvm" "lld-$llvm" "llvm-$llvm-dev" "libclang-$llvm-dev" \
    "libclang-cpp$llvm-dev" libboost1.81-dev nlohmann-json3-dev libcli11-dev catch2 zlib1g-dev \
    libzstd-dev libprotozero-dev
}

# The references that tests compare with, and the compilers whose output they feed in.
require_test_packages() {
  require_packages python3 "llvm-$llvm" "llvm-$llvm-tools" linux-perf binutils git time "bolt-$llvm" valgrind \
    "libomp-$llvm-dev" heaptrack libjemalloc2 patch make meson "libclang-rt-$llvm-dev"
}

# configure FOLDER [CMAKE_ARGUMENT]...
configure() {
  local folder=$1
  shift
  [[ -f $folder/build.ninja && $# == 0 ]] && return
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_C_COMPILER="clang-$llvm" -DCMAKE_CXX_COMPILER="clang++-$llvm" \
    -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache "$@" >&2
}

# build FOLDER TARGET...
build() {
  cmake --build "$1" --parallel "$(nproc)" --target "${@:2}" >&2
}
