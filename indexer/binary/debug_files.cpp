#include "indexer/binary/debug_files.h"

#include "indexer/binary/debuginfod.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/Support/CRC.h>

namespace heatlens {
namespace {

using llvm::sys::path::filename;
using llvm::sys::path::parent_path;

constexpr llvm::StringLiteral systemFolder = "/usr/lib/debug";

std::string pathById(llvm::StringRef folder, llvm::StringRef buildId) {
  return text("{0}/.build-id/{1}/{2}", folder, buildId.take_front(2), buildId.substr(2));
}

/// Where debuggers look for the file that a program at `path` links to.
std::array<std::string, 3> placesFor(llvm::StringRef path, llvm::StringRef name) {
  const std::string folder = parent_path(canonicalPath(path)).str();
  return {joinPath(folder, name), joinPath(folder + "/.debug", name),
          joinPath(systemFolder.str() + folder, name)};
}

bool isDebugFileOf(llvm::StringRef buildId, const std::string &path) {
  return isSameBuildId(buildId, buildIdOf(path).value_or("")) && BinaryFile(path).hasDebugInfo();
}

bool hasChecksum(const std::string &path, uint32_t checksum) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file && llvm::crc32(llvm::arrayRefFromStringRef((*file)->getBuffer())) == checksum;
}

} // namespace

std::optional<std::string> buildIdOf(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  try {
    return BinaryFile(path).buildId();
  } catch (const Error &) {
    return std::nullopt;
  }
}

bool isSameBuildId(llvm::StringRef left, llvm::StringRef right) {
  constexpr size_t keptDigits = 40;
  return !left.empty() &&
         left.take_front(keptDigits).rtrim('0') == right.take_front(keptDigits).rtrim('0');
}

std::string perfCacheEntry(llvm::StringRef buildId) {
  llvm::SmallString<128> home;
  llvm::sys::path::home_directory(home);
  return pathById(joinPath(home, ".debug"), buildId);
}

std::string systemDebugFile(llvm::StringRef buildId) {
  return pathById(systemFolder, buildId) + ".debug";
}

std::string findDebugFile(llvm::StringRef buildId, llvm::StringRef originalPath) {
  if (buildId.empty())
    return "";
  std::vector<std::string> places = {
      pathById(parent_path(canonicalPath(originalPath)), buildId) + ".debug",
      systemDebugFile(buildId), joinPath(perfCacheEntry(buildId), "debug")};
  for (const char *extension : {".debug", ".dbg"})
    llvm::append_range(places, placesFor(originalPath, filename(originalPath).str() + extension));
  const auto found =
      llvm::find_if(places, [&](const std::string &path) { return isDebugFileOf(buildId, path); });
  return found == places.end() ? "" : *found;
}

std::string findDebugFile(const BinaryFile &binary, llvm::StringRef originalPath) {
  const llvm::StringRef path = binary.object().getFileName();
  if (binary.hasDebugInfo())
    return path.str();
  const std::string buildId = binary.buildId();
  const llvm::StringRef link = binary.section(".gnu_debuglink");
  const llvm::StringRef name = link.split('\0').first;
  for (const llvm::StringRef origin : {path, originalPath}) {
    if (origin.empty())
      continue;
    if (std::string found = findDebugFile(buildId, origin); !found.empty())
      return found;
    if (name.empty() || link.size() < sizeof(uint32_t))
      continue;
    // dwz and compression change the checksum, and keep the id.
    for (const std::string &place : placesFor(origin, name))
      if (isDebugFileOf(buildId, place) ||
          hasChecksum(place, llvm::support::endian::read32le(link.end() - sizeof(uint32_t))))
        return place;
  }
  return "";
}

Build buildAt(const std::string &program, const Progress &progress) {
  const BinaryFile binary(program);
  const std::string debug = findDebugFile(binary);
  return {program, debug.empty()
                       ? debuginfod::fetch(debuginfod::debugFile, binary.buildId(), progress)
                       : debug};
}

} // namespace heatlens
