#include "runner/run/write_guard.h"

#include "indexer/support/files.h"

#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

namespace heatlens {
namespace {

namespace fs = std::filesystem;

// Older headers lack these two.
constexpr uint64_t referring = 1 << 13;
constexpr uint64_t truncating = 1 << 14;
constexpr uint64_t rightsOfFiles = LANDLOCK_ACCESS_FS_WRITE_FILE | truncating;

uint64_t writingRights(long version) {
  // These are the bits from removing a folder to making a link.
  constexpr uint64_t ofFolders = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - LANDLOCK_ACCESS_FS_REMOVE_DIR;
  return LANDLOCK_ACCESS_FS_WRITE_FILE | ofFolders | (version >= 2 ? referring : 0) |
         (version >= 3 ? truncating : 0);
}

void allow(const fs::path &path, uint64_t rights, const Descriptor &rules) {
  std::error_code ignored;
  const Descriptor file = Descriptor::open(path, O_PATH | O_NOFOLLOW);
  const landlock_path_beneath_attr rule = {
      fs::is_directory(path, ignored) ? rights : rights & rightsOfFiles, file.get()};
  ::syscall(SYS_landlock_add_rule, rules.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

/// Landlock can only allow. So each parent of a kept folder has its other entries allowed.
void allowAllBut(llvm::ArrayRef<std::string> kept, const fs::path &path, uint64_t rights,
                 const Descriptor &rules) {
  std::error_code error;
  if (llvm::is_contained(kept, path.string()) || fs::is_symlink(path, error))
    return;
  if (path != "/" &&
      llvm::none_of(kept, [&](const std::string &each) { return isInside(each, path.string()); }))
    return allow(path, rights, rules);
  for (fs::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error))
    allowAllBut(kept, entry->path(), rights, rules);
}

} // namespace

Descriptor guardAgainstWriting(llvm::ArrayRef<std::string> keptFolders,
                               const std::string &ownFolder) {
  const long version =
      ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  const landlock_ruleset_attr handled = {writingRights(version)};
  Descriptor rules(int(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!rules)
    return rules;
  allowAllBut(keptFolders, "/", handled.handled_access_fs, rules);
  allow(ownFolder, handled.handled_access_fs, rules);
  return rules;
}

bool enterGuard(int guard) {
  return guard < 0 || (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                       ::syscall(SYS_landlock_restrict_self, guard, 0) == 0);
}

} // namespace heatlens
