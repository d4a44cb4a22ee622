#include "indexer/index/profile_index.h"

#include "indexer/index/index_bundle.h"
#include "indexer/index/record_codec.h"
#include "indexer/migrations/migrations.h"
#include "indexer/names/names.h"
#include "indexer/profile/limits.h"
#include "indexer/support/tagged.h"

#include <llvm/Support/OnDiskHashTable.h>

namespace heatlens {

using namespace index_format;

namespace {

class IndexBytes final : public ByteReader {
public:
  IndexBytes(const IndexFile &file, Section section, uint64_t offset, uint64_t size)
      : ByteReader(file.bytes(section, offset, size)), file_(file) {}
  [[noreturn]] void reject(const std::string &cause) const override { file_.failDamaged(cause); }

private:
  const IndexFile &file_;
};

IndexFile indexAt(InputFile file, size_t position, std::string cacheEntry) {
  const Extent extent = indexesIn(file).at(position);
  return {std::move(file), extent, std::move(cacheEntry)};
}

} // namespace

ProfileIndex::ProfileIndex(InputFile file, std::string cacheEntry, size_t position)
    : file_(indexAt(std::move(file), position, std::move(cacheEntry))),
      functionCount_(file_.sizeOf(Functions) / sizeof(Function)),
      nodeCount_(file_.sizeOf(Nodes) / sizeof(Node)) {
  readDescription();
  if (llvm::any_of(recording_.symbols, [&](const RecordedSymbol &symbol) {
        return symbol.module >= recording_.modules.size();
      }))
    file_.failDamaged("a symbol is in no module");
}

void ProfileIndex::readDescription() {
  if (file_.version() == 1) {
    IndexBytes info(file_, Info, 0, file_.sizeOf(Info));
    IndexBytes recorded(file_, Recorded, 0, file_.sizeOf(Recorded));
    info_ = migrations::readInfo1(info);
    recording_ = migrations::readRecorded1(recorded);
    return;
  }
  const llvm::StringRef info = file_.bytes(Info, 0, file_.sizeOf(Info));
  const llvm::StringRef recorded = file_.bytes(Recorded, 0, file_.sizeOf(Recorded));
  try {
    info_ = tagged::decode<ProfileInfo>(info);
    recording_ = tagged::decode<Recording>(recorded);
  } catch (const Error &error) {
    file_.failDamaged(error.what());
  }
}

llvm::StringRef ProfileIndex::symbolList() const {
  return file_.bytes(SymbolList, 0, file_.sizeOf(SymbolList));
}

std::optional<FunctionId> ProfileIndex::find(uint64_t guid) const {
  // LLVM's table trusts its bytes, so everything that it will touch is checked first.
  const uint64_t header = file_.directory().guidBuckets;
  if (header % sizeof(uint32_t))
    file_.failDamaged("its hash table is misplaced");
  const auto word = [&](uint64_t index) {
    return &file_.table<uint32_t>(Guids, header / sizeof(uint32_t) + index, 1).front();
  };
  const uint32_t buckets = *word(0);
  if (!llvm::isPowerOf2_32(buckets))
    file_.failDamaged("its hash table has a wrong size");
  const uint32_t chain = *word(2 + (GuidTableTraits::ComputeHash(guid) & (buckets - 1)));
  if (chain == 0)
    return std::nullopt;
  const uint16_t length = llvm::support::endian::read16le(file_.bytes(Guids, chain, 2).data());
  file_.bytes(Guids, uint64_t(chain) + 2, length * GuidTableTraits::entryBytes);

  llvm::OnDiskChainedHashTable<GuidTableTraits> table(
      buckets, *word(1), reinterpret_cast<const unsigned char *>(word(2)),
      file_.bytes(Guids, 0, 0).bytes_begin());
  const auto found = table.find(guid);
  if (found == table.end())
    return std::nullopt;
  return FunctionId(*found / sizeof(Function));
}

llvm::SmallVector<FunctionId> ProfileIndex::findVariants(llvm::StringRef name) const {
  llvm::SmallVector<FunctionId> found;
  const auto add = [&](FunctionId function) {
    // A function that only waits has no samples, and still has its lines.
    if (entry(function).places > 0 || recording_.waiting.isKnown())
      found.push_back(function);
  };
  const llvm::StringRef stem = stemOf(name);
  if (const auto plain = find(guidOf(stem))) {
    add(*plain);
    for (FunctionId variant = entry(*plain).firstVariant; variant != none;) {
      add(variant);
      const FunctionId next = entry(variant).nextVariant;
      if (next != none && next >= variant)
        file_.failDamaged("a list of names loops");
      variant = next;
    }
  }
  // A hashed name hides its suffix, so it is on no list.
  if (stem.size() < name.size())
    if (const auto exact = find(guidOf(name)); exact && !llvm::is_contained(found, *exact))
      add(*exact);
  return found;
}

llvm::StringRef ProfileIndex::storedName(FunctionId function) const {
  const Function &stored = entry(function);
  return file_.bytes(Names, stored.name, stored.nameSize);
}

std::string ProfileIndex::name(FunctionId function) const {
  const llvm::StringRef stored = storedName(function);
  return stored.empty() && guid(function) != guidOf("") ? std::to_string(guid(function))
                                                        : stored.str();
}

void ProfileIndex::learnName(llvm::StringRef name) const {
  for (const FunctionId function : findVariants(name))
    if (const std::lock_guard lock(learntMutex_); storedName(function).empty())
      learnt_.try_emplace(function, name);
}

std::string ProfileIndex::knownName(FunctionId function) const {
  const std::lock_guard lock(learntMutex_);
  const auto learnt = learnt_.find(function);
  return learnt == learnt_.end() ? name(function) : learnt->second;
}

const FunctionTotals &ProfileIndex::totals(FunctionId function) const {
  return file_.table<FunctionTotals>(Totals, function, 1).front();
}

llvm::ArrayRef<NodeId> ProfileIndex::places(FunctionId function) const {
  const Function &stored = entry(function);
  return file_.table<NodeId>(Places, stored.firstPlace, stored.places);
}

const Node &ProfileIndex::node(NodeId id) const {
  const Node &stored = file_.table<Node>(Nodes, id, 1).front();
  if ((id != root && (stored.parent >= id || stored.function >= functionCount_)) ||
      stored.firstChild <= id ||
      (stored.nextSibling != none &&
       (stored.nextSibling >= id || stored.nextSibling <= stored.parent)))
    file_.failDamaged("its context tree loops");
  return stored;
}

void ProfileIndex::forEachChild(NodeId parent,
                                llvm::function_ref<void(NodeId, const Node &)> visit) const {
  for (NodeId id = node(parent).firstChild; id != none;) {
    const Node &child = node(id);
    if (child.parent != parent)
      file_.failDamaged("a context has two parents");
    visit(id, child);
    id = child.nextSibling;
  }
}

void ProfileIndex::frames(NodeId id, std::vector<Frame> &frames) const {
  frames.clear();
  for (Location callSite; id != root;) {
    const Node &frame = node(id);
    frames.push_back({frame.function, callSite});
    callSite = frame.callSite;
    id = frame.parent;
  }
  if (frames.empty() || frames.size() > limits::contextDepth)
    file_.failDamaged("a context has an impossible depth");
  std::ranges::reverse(frames);
}

void ProfileIndex::read(NodeId id, Record &record) const {
  const Node &context = node(id);
  if (context.record == 0) {
    record.reset(context.function);
    record.measure();
    return;
  }
  const Extent extent = extentOf(context);
  IndexBytes bytes(file_, Records, extent.offset, extent.size);
  decodeRecord(bytes, functionCount_, record);
}

ProfileIndex::RecordSize ProfileIndex::sizeOfRecord(NodeId id) const {
  const Extent extent = extentOf(node(id));
  IndexBytes bytes(file_, Records, extent.offset, extent.size);
  return {decodeTotal(bytes), extent.size};
}

Extent ProfileIndex::extentOf(const Node &context) const {
  const uint64_t offset = context.record - file_.directory().sections[Records].offset;
  IndexBytes prefix(file_, Records, offset, std::min<uint64_t>(10, file_.sizeOf(Records) - offset));
  const uint64_t size = prefix.number();
  return {offset + prefix.position(), size};
}

const Function &ProfileIndex::entry(FunctionId function) const {
  return file_.table<Function>(Functions, function, 1).front();
}

std::string displayName(const ProfileIndex &index, FunctionId function) {
  return printable(displayNameOf(index.knownName(function)));
}

} // namespace heatlens
