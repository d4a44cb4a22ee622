#include "indexer/source/path_map.h"

#include "indexer/support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MD5.h>
#include <llvm/Support/Path.h>

namespace heatlens {
namespace {

namespace path = llvm::sys::path;
using llvm::sys::fs::is_regular_file;

size_t sharedTrailingParts(llvm::StringRef left, llvm::StringRef right) {
  size_t shared = 0;
  for (auto a = path::rbegin(left), b = path::rbegin(right);
       a != path::rend(left) && b != path::rend(right) && *a == *b; ++a, ++b)
    ++shared;
  return shared;
}

bool haveSameContent(const std::string &left, const std::string &right) {
  return FileStamp::of(left).size == FileStamp::of(right).size && readFile(left) == readFile(right);
}

std::string md5Of(llvm::StringRef content) {
  return llvm::MD5::hash(llvm::arrayRefFromStringRef(content)).digest().str().str();
}

} // namespace

bool hasMd5(llvm::StringRef content, llvm::StringRef md5) {
  if (md5Of(content) == md5)
    return true;
  const std::vector<llvm::StringRef> lines = splitLines(content);
  return md5Of(llvm::join(lines, "\n")) == md5 || md5Of(llvm::join(lines, "\r\n")) == md5;
}

std::string PathMap::remap(llvm::StringRef buildPath) const {
  // A longer prefix sorts after the ones that it extends.
  for (const auto &[from, to] : llvm::reverse(prefixes_))
    if (isInside(buildPath, from))
      return to + buildPath.drop_front(llvm::StringRef(from).rtrim('/').size()).str();
  return buildPath.str();
}

std::string PathMap::normalize(llvm::StringRef buildPath) const {
  const std::string remapped = remap(buildPath);
  llvm::StringRef result = remapped;
  result.consume_front("/proc/self/cwd/");
  return afterRenames(canonicalPath(result, root_));
}

std::string PathMap::afterRenames(const std::string &path) const {
  for (const auto &[from, to] : renames_)
    if (isInside(path, from))
      return to + path.substr(from.size());
  return path;
}

std::vector<std::string> PathMap::formerPathsOf(const std::string &path) const {
  std::vector<std::string> former;
  for (const auto &[from, to] : renames_)
    if (isInside(path, to))
      former.push_back(from + path.substr(to.size()));
  return former;
}

/// The longest tail of `path` that names a file under the root.
std::string PathMap::findUnderRoot(llvm::StringRef path) const {
  while (!(path = path.split('/').second).empty())
    if (const std::string candidate = afterRenames(joinPath(root_, path));
        is_regular_file(candidate))
      return canonicalPath(candidate);
  return "";
}

std::string PathMap::localPathOf(const std::string &path) const {
  const bool exists = is_regular_file(path);
  if (exists && isInside(path, root_))
    return path;
  std::string inCheckout = findUnderRoot(path);
  if (!inCheckout.empty() && (!exists || haveSameContent(path, inCheckout)))
    return inCheckout;
  return exists ? path : "";
}

std::vector<SourceFile> PathMap::match(const std::string &localPath,
                                       llvm::ArrayRef<SourceFile> candidates,
                                       std::vector<Problem> &problems) const {
  std::vector<SourceFile> best;
  for (const SourceFile &candidate : candidates)
    if (candidate.path == localPath)
      best.push_back(candidate);
  if (!best.empty() || candidates.empty())
    return best;

  // A checksum that fits outranks any length of path.
  using Evidence = std::pair<bool, size_t>;
  Evidence strongest;
  const std::string content = readFile(localPath);
  for (const SourceFile &candidate : candidates) {
    const Evidence evidence(!candidate.md5.empty() && hasMd5(content, candidate.md5),
                            sharedTrailingParts(candidate.path, localPath));
    const std::string rival = localPathOf(candidate.path);
    const bool belongsToRival = !rival.empty() && rival != localPath &&
                                (isInside(rival, root_) && isInside(localPath, root_)
                                     ? sharedTrailingParts(candidate.path, rival) >= evidence.second
                                     : !evidence.first && !haveSameContent(rival, localPath));
    if (belongsToRival || evidence < strongest)
      continue;
    if (evidence > strongest)
      best.clear();
    strongest = evidence;
    best.push_back(candidate);
  }

  // A build may spell one file in several ways.
  const auto other =
      llvm::find_if(best, [&](const SourceFile &file) { return file.path != best[0].path; });
  if (other != best.end() && !strongest.first) {
    problems.push_back(Problem::warning(Problem::Code::AmbiguousFile, best[0].path, other->path));
    return {};
  }
  if (!best.empty() && !strongest.first)
    problems.push_back(Problem::info(Problem::Code::FileTakenByName, best[0].path));
  return best;
}

} // namespace heatlens
