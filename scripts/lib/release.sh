# shellcheck shell=bash disable=SC2154 # packages.sh sets $llvm.
# Lays out an installation that brings its own LLVM. Needs scripts/lib/build.sh.

# indexer/support/installation.cpp looks here. The folder is apart from lib/heatlens itself, whose
# plugin is loaded by the user's Clang and has to get that Clang's libraries.
bundled_llvm=lib/heatlens/llvm

# That of RHEL 9. conda-forge has it to test with, and has a C++ runtime that needs no later one.
release_glibc=2.34
old_system=$HEATLENS_TOOLCHAINS/glibc-$release_glibc
require_old_system() {
  require_conda "${old_system##*/}" libstdcxx libgcc \
    "sysroot_linux-$(uname -m | sed s/x86_//)=$release_glibc"
}

cmake_setting() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt; }

# owners FILE... prints the Debian packages that hold the files.
owners() {
  local files
  mapfile -t files < <(realpath "$@")
  # dpkg knows some of the files in /usr/lib by their names in /lib.
  { dpkg-query --search "${files[@]}" "${files[@]#/usr}" 2>/dev/null || true; } |
    sed 's/[:,].*//' | sort -u | grep . || {
    echo "No Debian package holds $1, so its licence is unknown." >&2
    return 1
  }
}

# libraries_of PROGRAM... prints what they load, directly or not, apart from glibc.
libraries_of() {
  local library owner
  env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$@" | awk '$2 == "=>" && !seen[$1]++ { print $3 }' |
    while read -r library; do
      owner=$(owners "$library") || return
      [[ $owner == libc6 ]] || echo "$library"
    done
}

# copy_licences FOLDER FILE... for the packages that the files come from.
copy_licences() {
  local folder=$1 packages package
  packages=$(owners "${@:2}")
  mkdir -p "$folder/common-licenses"
  echo "The release holds files of these Debian packages. 'apt-get source' fetches their source." \
    >"$folder/README"
  for package in $packages; do
    cp "/usr/share/doc/$package/copyright" "$folder/$package"
    dpkg-query -W -f '${Package}: ${source:Package}=${source:Version}\n' "$package" | sort -u \
      >>"$folder/README"
  done
  # Debian's copyright files only refer to these texts.
  cp -L /usr/share/common-licenses/* "$folder/common-licenses"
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
  # The two -dev packages add OpenMP's and the sanitizers' headers to Clang's own.
  require_packages python3 binutils patchelf "llvm-$llvm" "libomp-$llvm-dev" "libclang-rt-$llvm-dev"
  require_old_system
  configure build
  build build all
}

install_into() {
  # The list of what the user has installed must outlive this installation.
  local manifest=build/install_manifest.txt
  [[ ! -e $manifest ]] || mv -f "$manifest" "$manifest.kept"
  cmake --install build --prefix "$1" >/dev/null
  rm "$manifest"
  [[ ! -e $manifest.kept ]] || mv "$manifest.kept" "$manifest"
}

# suit_old_system PREFIX
suit_old_system() {
  local libraries=$1/$bundled_llvm/lib licences=$1/share/doc/heatlens/third-party
  install -m 644 -t "$libraries" "$old_system"/lib/{libstdc++.so.6,libgcc_s.so.1}
  strip --strip-debug "$libraries"/{libstdc++.so.6,libgcc_s.so.1}
  cp -RL "$old_system/share/licenses" "$licences/gcc-runtime"
  echo "libstdc++ and libgcc_s are conda-forge's, under the GPL 3 with the exception in gcc-runtime." \
    >>"$licences/README"
  python3 scripts/lib/older_glibc.py "$release_glibc" \
    "$1/bin/heatlens" "$1"/lib/heatlens/*.so "$1/$bundled_llvm"/bin/* "$libraries"/*.so*
}

# check_on_old_system PROGRAM... fails unless that glibc's loader finds all their symbols.
check_on_old_system() {
  local loader=("$old_system"/*/sysroot/lib64/ld-linux-*) program
  for program; do
    LD_BIND_NOW=1 "${loader[0]}" --library-path "${loader[0]%/*}" "$program" --version >/dev/null
  done
}

# lay_out_release PREFIX replaces that folder.
lay_out_release() {
  local prefix=$1 bundle=$1/$bundled_llvm resources=lib/clang/$llvm llvm_root found libraries headers file
  llvm_root=$(realpath "$(cmake_setting LLVM_DIR)/../../..")
  rm -rf "$prefix"
  install_into "$prefix"
  strip "$prefix/bin/heatlens"

  found=$(libraries_of "$prefix/bin/heatlens" "$llvm_root/bin/llvm-profgen")
  mapfile -t libraries < <(grep -vE '/lib(stdc\+\+|gcc_s)\.' <<<"$found")
  mapfile -t headers < <(find "$llvm_root/$resources/include" -type f)
  # No symbolic links, since a .vsix cannot hold them.
  install -D -m 644 -t "$bundle/lib" "${libraries[@]}"
  install -D -t "$bundle/bin" "$llvm_root/bin/llvm-profgen"
  mkdir -p "$bundle/$resources"
  cp -RL "$llvm_root/$resources"/{include,share} "$bundle/$resources"
  copy_licences "$prefix/share/doc/heatlens/third-party" \
    "$llvm_root/bin/llvm-profgen" "${libraries[@]}" "${headers[@]}"
  suit_old_system "$prefix"

  find_libraries_in "$bundle/lib" "$prefix/bin/heatlens"
  # A library with no path of its own inherits the program's.
  for file in "$bundle"/bin/* "$bundle"/lib/*.so*; do
    if [[ $file == "$bundle"/bin/* || -n $(patchelf --print-rpath "$file") ]]; then
      find_libraries_in "$bundle/lib" "$file"
    fi
  done
  chmod -R u=rwX,go=rX "$prefix"
  check_on_old_system "$prefix/bin/heatlens" "$bundle"/bin/*
  echo "$("$prefix/bin/heatlens" --version) needs glibc $(oldest_glibc "$prefix") or newer" >&2
}
