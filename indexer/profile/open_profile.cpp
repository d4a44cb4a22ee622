#include "indexer/profile/open_profile.h"

#include "indexer/profile/readers.h"
#include "indexer/recording/read_recording.h"
#include "indexer/support/archive.h"
#include "indexer/support/cache.h"

namespace heatlens {
namespace {

/// Timestamps are coarse and can be restored, so the ends of the content count too.
std::string versionOf(const InputFile &file) {
  constexpr size_t sampled = 64 << 10;
  const FileStamp &stamp = file.stamp();
  return text("{0} {1} {2} {3} {4} {5} ", index_format::version, HEATLENS_VERSION, stamp.size,
              stamp.inode, stamp.modifiedNanoseconds, stamp.changedNanoseconds) +
         file.readUpTo(0, sampled) +
         file.readUpTo(file.size() - std::min(file.size(), sampled), sampled);
}

/// A recording keeps its index when it is renamed to make way for the next, since by then its
/// binary has been rebuilt.
std::string entryOfRecording(const InputFile &file, const RecordingOptions &options) {
  const FileStamp &stamp = file.stamp();
  return cache::entryPath(
      text("{0} {1} {2} {3}", stamp.size, stamp.inode, stamp.modifiedNanoseconds, packed(options)) +
          file.readUpTo(0, recordingStartBytes),
      text("{0} {1} {2}", index_format::version, HEATLENS_VERSION,
           FileStamp::of(options.binary).changedNanoseconds),
      ".index");
}

void copyFile(const InputFile &from, OutputFile &to, const Progress &progress) {
  for (uint64_t done = 0; done < from.size(); done += defaultChunkBytes) {
    progress.report("Copying the index", done, from.size());
    to.append(from.readUpTo(done, defaultChunkBytes));
  }
  from.failIfChanged();
}

void build(const std::string &name, OutputFile &out, const Progress &progress,
           llvm::function_ref<void(IndexBuilder &)> fill) {
  IndexBuilder builder(name, out, progress);
  fill(builder);
  builder.finish();
}

IndexPointer openWritten(const OutputFile &out, const std::string &name, std::string entry = "") {
  return std::make_shared<ProfileIndex>(
      InputFile(text("/proc/self/fd/{0}", out.descriptor()), name), std::move(entry));
}

} // namespace

IndexPointer openProfile(const std::string &path, const Progress &progress,
                         const RecordingOptions &options, ExportedIndex exported) {
  InputFile file(path);
  if (file.readUpTo(0, index_format::magic.size()) == index_format::magic) {
    if (exported == ExportedIndex::MapInPlace)
      return std::make_shared<ProfileIndex>(std::move(file));
    OutputFile copy = cache::scratchFile();
    copyFile(file, copy, progress);
    return openWritten(copy, path);
  }

  const bool isRecording = looksLikeRecording(file.readUpTo(0, recordingStartBytes));
  if (!isRecording && !(options.process + options.thread).empty())
    fail("{0}: this is a sample profile, which does not tell processes or threads apart", path);
  const std::string entry = isRecording
                                ? entryOfRecording(file, options)
                                : cache::entryPath(canonicalPath(path), versionOf(file), ".index");
  try {
    auto cached = std::make_shared<ProfileIndex>(InputFile(entry, path), entry);
    cache::markUsed(entry);
    return cached;
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): missing or damaged, so it is rebuilt.
  }
  const auto fill = [&](IndexBuilder &builder) {
    isRecording ? readRecording(file, options, builder) : readProfile(file, builder);
  };
  if (!cache::isWritable())
    return buildTemporaryIndex(path, progress, fill);
  OutputFile out(entry);
  build(path, out, progress, fill);
  // Opened first, so that it does not matter what other processes do to the cache.
  IndexPointer index = openWritten(out, path, entry);
  // The user may yet supply a file that a recording lacks.
  if (llvm::any_of(index->recording().modules,
                   [](const RecordedModule &module) { return module.hasLines; }) ||
      !isRecording)
    try {
      out.commit();
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): the cache may be deleted.
    }
  cache::makeRoom(entry);
  return index;
}

IndexPointer buildTemporaryIndex(const std::string &name, const Progress &progress,
                                 llvm::function_ref<void(IndexBuilder &)> fill) {
  OutputFile out = cache::scratchFile();
  build(name, out, progress, fill);
  return openWritten(out, name);
}

void exportIndex(const ProfileIndex &index, const std::string &path, const Progress &progress) {
  index.checkAllPages();
  OutputFile out(path);
  copyFile(index.file(), out, progress);
  out.sync();
  out.commit();
}

} // namespace heatlens
