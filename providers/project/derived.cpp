#include "providers/project/derived.h"

#include "indexer/jobs/store.h"
#include "indexer/open/open_profile.h"

namespace heatlens {
namespace {

/// By its content, so that it may be moved.
std::string keyOfFile(const std::string &path) {
  return text("derived {0}", fingerprintOf(InputFile(path)));
}

std::string keyOfOrigin(const ProfileIndex &index) {
  return text("origin {0}", index.info().fingerprint);
}

} // namespace

void noteDerived(const ProfileIndex &origin, const ProfileIndex &written, const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path) || OutputFile::isStandardOutput(path))
    return;
  store::noteSeen({origin.info().fingerprint, path});
  if (!origin.info().isRecording() && written.info().fingerprint != origin.info().fingerprint)
    store::keep(keyOfOrigin(written), std::to_string(originalFingerprint(origin)));
  const std::string &source = origin.file().name();
  const bool isSame =
      llvm::sys::fs::is_regular_file(source) && keyOfFile(source) == keyOfFile(path);
  if (!isSame)
    store::keep(keyOfFile(path), "");
}

store::Owner ownerOf(const ProfileIndex &index) {
  return {index.info().fingerprint, index.file().name()};
}

bool isDerived(const std::string &path) {
  try {
    return store::kept(keyOfFile(path)).has_value();
  } catch (const Error &) {
    return false;
  }
}

uint64_t originalFingerprint(const ProfileIndex &index) {
  uint64_t origin = 0;
  const std::string stored = store::kept(keyOfOrigin(index)).value_or("");
  return llvm::StringRef(stored).getAsInteger(10, origin) ? index.info().fingerprint : origin;
}

} // namespace heatlens
