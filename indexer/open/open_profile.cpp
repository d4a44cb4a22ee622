#include "indexer/open/open_profile.h"

#include "indexer/formats/readers.h"
#include "indexer/index/index_bundle.h"
#include "indexer/jobs/cache.h"
#include "indexer/jobs/store.h"
#include "indexer/open/read_recording.h"
#include "indexer/recording/perf/format.h"
#include "indexer/support/archive.h"

namespace heatlens {
namespace {

/// Timestamps are coarse and can be restored, so the content counts too.
std::string versionOf(const InputFile &file) {
  return text("{0} {1} {2}", cache::revision(), packed(file.stamp()), fingerprintOf(file));
}

/// The store has entries under keys without a range.
std::string keyOf(const RecordingOptions &options) {
  return packed(options.event) + packed(options.process) + packed(options.thread) +
         packed(options.binary) +
         (options.hasRange() ? text("{0:F9} {1:F9}", options.from, options.to) : "");
}

/// A recording keeps its index when it is renamed to make way for the next, since by then its
/// binary has been rebuilt.
std::string entryOfRecording(const InputFile &file, const RecordingOptions &options) {
  const FileStamp &stamp = file.stamp();
  return cache::entryPath(
      text("{0} {1} {2} {3}", stamp.size, stamp.inode, stamp.modifiedNanoseconds, keyOf(options)) +
          file.readUpTo(0, recordingStartBytes),
      text("{0} {1}{2}", index_format::version, cache::revision(),
           FileStamp::of(options.binary).changedNanoseconds),
      ".index");
}

/// Null if it is missing or damaged.
IndexPointer openCached(const std::string &entry, const std::string &name) {
  try {
    auto cached = std::make_shared<ProfileIndex>(InputFile(entry, name), entry);
    cache::markUsed(entry);
    return cached;
  } catch (const Error &) {
    return nullptr;
  }
}

double shareWithLines(const ProfileIndex &index) {
  const Recording &recording = index.recording();
  return 1 - index.info().shareOf(recording.noDebugInfo + recording.kernel + recording.jit);
}

void copyPart(const InputFile &from, index_format::Extent part, OutputFile &to,
              const Progress &progress) {
  for (uint64_t done = 0; done < part.size; done += defaultChunkBytes) {
    progress.report("Copying the index", done, part.size);
    to.append(
        from.readUpTo(part.offset + done, std::min<uint64_t>(defaultChunkBytes, part.size - done)));
  }
  from.failIfChanged();
}

InputFile reopened(int descriptor, const std::string &name) {
  return InputFile(text("/proc/self/fd/{0}", descriptor), name);
}

/// Of the metrics in an index file, the one that `event` names, or else the first.
IndexPointer openMetric(const InputFile &file, const std::string &event) {
  std::vector<std::string> names;
  const size_t count = indexesIn(file).size();
  for (size_t position = 0; position < count; ++position) {
    auto index =
        std::make_shared<ProfileIndex>(reopened(file.descriptor(), file.name()), "", position);
    if (event.empty() || !index->info().isRecording() || index->metric().isCalled(event))
      return index;
    names.push_back(index->metric().name);
  }
  fail("{0}: this index has no event '{1}', only: {2}", file.name(), event,
       llvm::join(names, ", "));
}

void build(const std::string &name, OutputFile &out, const Progress &progress,
           llvm::function_ref<void(IndexBuilder &)> fill) {
  IndexBuilder builder(name, out, progress);
  fill(builder);
  builder.finish();
}

IndexPointer openWritten(const OutputFile &out, const std::string &name, std::string entry = "") {
  return std::make_shared<ProfileIndex>(reopened(out.descriptor(), name), std::move(entry));
}

/// The cache keeps the new index if `isWorthKeeping`.
IndexPointer buildEntry(const std::string &entry, const std::string &name, const Progress &progress,
                        llvm::function_ref<void(IndexBuilder &)> fill,
                        llvm::function_ref<bool(const ProfileIndex &)> isWorthKeeping) {
  if (!cache::isWritable())
    return buildTemporaryIndex(name, progress, fill);
  OutputFile out(entry, OutputFile::Leftovers::Leave);
  build(name, out, progress, fill);
  // Opened first, so that it does not matter what other processes do to the cache.
  IndexPointer index = openWritten(out, name, entry);
  if (!isWorthKeeping(*index))
    return index;
  try {
    out.commit();
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): the cache may be deleted.
  }
  cache::makeRoom(entry);
  return index;
}

// An earlier index may be all that is left of the recorded build, so only a better one replaces it.
IndexPointer openRecording(const InputFile &file, const RecordingOptions &options,
                           const Progress &progress) {
  const std::string entry = entryOfRecording(file, options);
  IndexPointer earlier = openCached(entry, file.name());
  const uint64_t fingerprint = fingerprintOf(file);
  const store::Owner owner = {fingerprint, file.name()};
  store::noteSeen(owner);
  if (earlier && !couldGainLines(file.name(), options, earlier->recording(), progress))
    return earlier;
  const std::string storeKey = text("index {0} {1}", fingerprint, keyOf(options));
  std::vector<std::string> others = cache::otherVersionsOf(entry);
  others.push_back(store::pathOfFile(storeKey));
  for (const std::string &other : others)
    earlier = earlier ? earlier : openCached(other, file.name());

  const auto isNoWorse = [&](const ProfileIndex &index) {
    return !earlier || shareWithLines(index) > shareWithLines(*earlier) - 0.01;
  };
  try {
    IndexPointer index = buildEntry(
        entry, file.name(), progress,
        [&](IndexBuilder &builder) {
          builder.info.fingerprint = fingerprint;
          // See migrations::keyByIdentity().
          builder.info.identity = earlier ? earlier->info().identity : 0;
          readRecording(file, options, builder);
        },
        // The user may yet supply the files of a recording that has no lines at all.
        [&](const ProfileIndex &built) {
          return isNoWorse(built) &&
                 llvm::any_of(built.recording().modules, std::mem_fn(&RecordedModule::hasLines));
        });
    if (!isNoWorse(*index))
      return earlier;
    if (index->info().format == ProfileFormat::Perf && !options.hasRange() &&
        dependsOnLooseBinaries(index->recording()))
      store::keepFile(storeKey, entry, owner);
    return index;
  } catch (const Error &) {
    if (!earlier)
      throw;
    return earlier;
  }
}

} // namespace

IndexPointer openProfile(const std::string &path, const Progress &progress,
                         const RecordingOptions &options, ExportedIndex exported) {
  const InputFile file = openProfileFile(path);
  if (options.hasRange() && file.readUpTo(0, perf::magic.size()) != perf::magic)
    fail("{0}: only a perf.data has the times of its samples, which 'from' and 'to' need", path);
  if (file.readUpTo(0, index_format::magic.size()) == index_format::magic) {
    if (exported == ExportedIndex::MapInPlace)
      return openMetric(file, options.event);
    OutputFile copy = cache::scratchFile();
    copyPart(file, {0, file.size()}, copy, progress);
    return openMetric(reopened(copy.descriptor(), path), options.event);
  }

  if (looksLikeRecording(file.readUpTo(0, recordingStartBytes)))
    return openRecording(file, options, progress);
  if (!(options.process + options.thread).empty())
    fail("{0}: this is a sample profile, which does not tell processes or threads apart", path);
  const std::string entry = cache::entryPath(canonicalPath(path), versionOf(file), ".index");
  if (IndexPointer cached = openCached(entry, path))
    return cached;
  return buildEntry(
      entry, path, progress, [&](IndexBuilder &builder) { readProfile(file, builder); },
      [](const ProfileIndex &) { return true; });
}

IndexPointer buildTemporaryIndex(const std::string &name, const Progress &progress,
                                 llvm::function_ref<void(IndexBuilder &)> fill) {
  OutputFile out = cache::scratchFile();
  build(name, out, progress, fill);
  return openWritten(out, name);
}

void exportIndexes(llvm::ArrayRef<IndexPointer> metrics, const std::string &path,
                   const Progress &progress) {
  for (const IndexPointer &index : metrics)
    index->checkAllPages();
  OutputFile out(path);
  IndexBundleWriter bundle(out);
  for (const IndexPointer &index : metrics)
    bundle.add([&] { copyPart(index->file(), index->extentInFile(), out, progress); });
  bundle.finish();
  out.sync();
  out.commit();
}

} // namespace heatlens
