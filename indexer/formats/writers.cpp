#include "indexer/formats/writers.h"

#include <numeric>

namespace heatlens {

std::vector<std::string> writeProfile(const ProfileIndex &index, OutputFormat format,
                                      OutputFile &out, const Progress &progress) {
  const auto writer = format == OutputFormat::Text ? makeTextWriter(index, out, progress)
                      : format == OutputFormat::ExtBinary
                          ? makeExtBinaryWriter(index, out, progress)
                          : makeGccWriter(index, format, out, progress);
  writer->write();
  if (index.info().has(ProfileInfo::UnknownPartsSkipped))
    writer->losses.emplace_back(
        "the input has sections or blocks of unknown type, which are left out");
  return std::move(writer->losses);
}

std::vector<std::string> saveProfile(const ProfileIndex &index, OutputFormat format,
                                     const std::string &path, const Progress &progress) {
  OutputFile out(path);
  std::vector<std::string> losses = writeProfile(index, format, out, progress);
  out.sync();
  out.commit();
  return losses;
}

ProfileWriter::ProfileWriter(const ProfileIndex &index, OutputFile &out, const Progress &progress)
    : index_(index), info_(index.info()), out_(out), progress_(progress),
      rank_(index.functionCount()) {
  std::vector<std::tuple<llvm::StringRef, uint64_t, FunctionId>> names;
  names.reserve(rank_.size());
  for (FunctionId id = 0; id < rank_.size(); ++id)
    names.emplace_back(index.storedName(id), index.guid(id), id);
  std::ranges::sort(names);
  for (uint32_t place = 0; place < names.size(); ++place)
    rank_[std::get<2>(names[place])] = place;
}

// LLVM compares contexts by function, then by that frame's call site, then by the next function.
// A context that ends in a frame has call site 0 there, so it comes before those that go on.
std::vector<NodeId> ProfileWriter::orderedContexts() const {
  std::vector<NodeId> ordered;
  std::vector<NodeId> pending = {ProfileIndex::root};
  std::vector<std::tuple<Location, uint32_t, NodeId>> children;
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    if (id != ProfileIndex::root && index_.node(id).record)
      ordered.push_back(id);
    children.clear();
    index_.forEachChild(id, [&](NodeId child, const ProfileIndex::Node &node) {
      children.emplace_back(node.callSite, rank_[node.function], child);
    });
    std::ranges::sort(children, std::greater());
    for (const auto &child : children)
      pending.push_back(std::get<2>(child));
  }
  return ordered;
}

void ProfileWriter::flushIfLarge(size_t done, size_t total) {
  if (bytes_.size() < 1 << 20)
    return;
  progress_.report("Writing the profile", done, total);
  flush();
}

void ProfileWriter::flush() {
  out_.append(bytes_.view());
  bytes_.clear();
}

void ProfileWriter::lose(const char *what) {
  if (!llvm::is_contained(losses, what))
    losses.emplace_back(what);
}

} // namespace heatlens
