# shellcheck shell=bash
# Lays out an installation that brings its own LLVM. Needs scripts/lib/build.sh.

# indexer/support/installation.cpp looks here. The folder is apart from lib/heatlens itself, whose
# plugin is loaded by the user's Clang and has to get that Clang's libraries.
bundled_llvm=lib/heatlens/llvm

# That of RHEL 9. Debian's LLVM and C++ library ask for a newer one, so a release is built against
# conda-forge's.
release_glibc=2.34
release_build=build/portable
conda_platform=linux-$(uname -m | sed s/x86_//)
release_tools=release-llvm-$llvm-glibc-$release_glibc
release_environment=$HEATLENS_TOOLCHAINS/$release_tools

cmake_setting() { sed -n "s/^$1:[A-Z]*=//p" "$release_build/CMakeCache.txt"; }

# libraries_of PROGRAM... prints what they load, directly or not, apart from glibc.
libraries_of() {
  env -u LD_PRELOAD LD_LIBRARY_PATH="$release_environment/lib" ldd "$@" |
    awk -v from="$release_environment/" '$2 == "=>" && index($3, from) == 1 && !seen[$1]++ { print $3 }'
}

# find_libraries_in FOLDER FILE. Unlike a RUNPATH, an RPATH wins over the user's LD_LIBRARY_PATH.
find_libraries_in() {
  patchelf --force-rpath --set-rpath "\$ORIGIN/$(realpath --relative-to="${2%/*}" "$1")" "$2"
}

# oldest_glibc PREFIX prints the newest of the symbol versions that its binaries ask for.
oldest_glibc() {
  find "$1" -type f \( -path '*/bin/*' -o -name '*.so*' \) -exec objdump --private-headers {} + |
    sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1
}

build_for_release() {
  require_build_packages
  require_packages python3 binutils patchelf
  require_conda "$release_tools" "llvmdev=$llvm" "clangdev=$llvm" zlib \
    "sysroot_$conda_platform=$release_glibc" "gxx_impl_$conda_platform=12"
  local gcc=("$release_environment"/lib/gcc/*/12.*) sysroot=("$release_environment"/*/sysroot)
  # Libraries that are only headers still come from Debian, after all of the sysroot's.
  local flags="--gcc-install-dir=${gcc[0]} -idirafter /usr/include"
  configure "$release_build" -DCMAKE_SYSROOT="${sysroot[0]}" \
    -DCMAKE_PREFIX_PATH="$release_environment" -DLLVM_DIR="$release_environment/lib/cmake/llvm" \
    -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags"
  build "$release_build" all
}

# lay_out_release PREFIX replaces that folder.
lay_out_release() {
  local prefix=$1 bundle=$1/$bundled_llvm resources=lib/clang/$llvm libraries headers file glibc
  local profgen=$release_environment/bin/llvm-profgen
  rm -rf "$prefix"
  cmake --install "$release_build" --prefix "$prefix" >/dev/null
  strip "$prefix/bin/heatlens"

  mapfile -t libraries < <(libraries_of "$prefix/bin/heatlens" "$profgen")
  mapfile -t headers < <(find "$release_environment/$resources/include" -type f)
  # No symbolic links, since a .vsix cannot hold them.
  install -D -m 644 -t "$bundle/lib" "${libraries[@]}"
  install -D -t "$bundle/bin" "$profgen"
  strip --strip-debug "$bundle"/lib/lib{stdc++,gcc_s}.so*
  mkdir -p "$bundle/$resources"
  cp -RL "$release_environment/$resources"/{include,share} "$bundle/$resources"
  python3 scripts/lib/conda_licences.py "$release_environment" \
    "$prefix/share/doc/heatlens/third-party" "$profgen" "${libraries[@]}" "${headers[@]}"

  for file in "$prefix/bin/heatlens" "$bundle"/bin/* "$bundle"/lib/*.so*; do
    find_libraries_in "$bundle/lib" "$file"
  done
  chmod -R u=rwX,go=rX "$prefix"
  glibc=$(oldest_glibc "$prefix")
  echo "$("$prefix/bin/heatlens" --version) needs glibc $glibc or newer" >&2
  if ! printf '%s\n' "$glibc" "$release_glibc" | sort -VC; then
    echo "A release must run on glibc $release_glibc." >&2
    return 1
  fi
}
