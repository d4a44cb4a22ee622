#include "indexer/support/own_code.h"

#include "indexer/support/files.h"

namespace heatlens {

bool isSystemFile(llvm::StringRef path) {
  // The first folder that holds the file decides. Containers keep a project in /usr/src, and
  // `make install` puts it in /usr/local.
  constexpr std::pair<const char *, bool> folders[] = {{"/usr/src/debug", true},
                                                       {"/usr/src/kernels", true},
                                                       {"/usr/src", false},
                                                       {"/usr/local/bin", false},
                                                       {"/usr/local/sbin", false},
                                                       {"/usr/local/src", false},
                                                       {"/usr/local/lib", false},
                                                       {"/usr/local/lib64", false},
                                                       {"/usr/local/libexec", false},
                                                       {"/usr", true},
                                                       {"/lib", true},
                                                       {"/lib64", true},
                                                       {"/bin", true},
                                                       {"/sbin", true}};
  for (const auto &[folder, isSystem] : folders)
    if (isInside(path, folder))
      return isSystem;
  return path.starts_with("[");
}

bool OwnCode::contains(llvm::StringRef path) const {
  const auto longestFit = [&](llvm::ArrayRef<std::string> folders) {
    size_t longest = 0;
    for (const std::string &folder : folders)
      longest = std::max(longest, isInside(path, folder) ? folder.size() : 0);
    return longest;
  };
  const size_t own = longestFit(projectPaths);
  const size_t foreign = longestFit(libraryPaths);
  if (own || foreign)
    return own > foreign;
  if (!projectPaths.empty())
    return false;
  // A project may lie anywhere, and so may a toolchain or a package manager's downloads.
  const bool isInRoot = root != "/" && isInside(path, root);
  const llvm::StringRef rest = isInRoot ? path.drop_front(root.size()) : path;
  constexpr std::array foreignFolders = {
      "/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/",   "/lib/rustlib/",    "/.cargo/",
      "/_deps/",       "/.conan2/", "/.conan/",    "/nix/store/", "/vcpkg_installed/"};
  return (isInRoot || !isSystemFile(path)) &&
         llvm::none_of(foreignFolders, [&](const char *name) { return rest.contains(name); });
}

} // namespace heatlens
