#include "providers/contexts/flame_graph.h"

#include "providers/contexts/instances.h"

#include <llvm/ADT/MapVector.h>

#include <deque>

namespace heatlens {
namespace {

constexpr uint64_t narrowestFraction = 5000;
constexpr size_t mostFrames = 20'000;
constexpr size_t deepest = 200;

struct Tree {
  Record record;
  std::vector<std::vector<uint32_t>> inlinees;
};

/// A context, or with `tree` an instance that is inlined into one.
struct Part {
  NodeId node = none;
  const Tree *tree = nullptr;
  uint32_t position = 0;
};

struct Group {
  uint64_t samples = 0;
  std::vector<Part> parts;
};

class FlameBuilder {
public:
  FlameBuilder(const ProfileIndex &index, const Progress &progress)
      : index_(index), progress_(progress),
        narrowest_(std::max<uint64_t>(1, index.info().totalSamples / narrowestFraction)) {}

  /// Adds the frame's children. Returns how many of its samples were duplicates, now taken out.
  uint64_t expand(FlameNode &frame, llvm::ArrayRef<Part> parts, size_t depth) {
    progress_.stopIfCancelled();
    std::deque<Tree> trees;
    llvm::MapVector<FunctionId, Group> groups;
    uint64_t duplicates = 0;
    const auto add = [&](FunctionId function, uint64_t samples, const Part &part) {
      addCount(groups[function].samples, samples);
      groups[function].parts.push_back(part);
    };
    for (Part part : parts) {
      frame.isInlined |= part.tree || (depth > 1 && wasInlined(index_, part.node));
      if (!part.tree) {
        index_.forEachChild(part.node, [&](NodeId id, const ProfileIndex::Node &child) {
          // Under the root, a function has one context.
          if (depth > 0 || child.inclusive >= narrowest_)
            add(child.function, child.inclusive, {id});
        });
        if (depth == 0)
          continue;
        Tree &tree = trees.emplace_back();
        index_.read(part.node, tree.record);
        tree.inlinees = tree.record.children();
        part.tree = &tree;
      }
      for (const uint32_t position : part.tree->inlinees[part.position])
        if (const Instance &inlinee = part.tree->record[position]; inlinee.duplicate)
          addCount(duplicates, inlinee.total);
        else
          add(inlinee.function, inlinee.total, {part.node, part.tree, position});
    }

    auto sorted = groups.takeVector();
    std::ranges::stable_sort(sorted, std::greater(),
                             [](const auto &entry) { return entry.second.samples; });
    for (const auto &[function, group] : sorted) {
      // Past the budget only wide frames are drawn, and those cannot be many.
      const uint64_t narrowest = frames_ < mostFrames ? narrowest_ : narrowest_ * 50;
      if (group.samples < narrowest || depth == deepest)
        break;
      ++frames_;
      frame.children.push_back({function, group.samples});
      addCount(duplicates, expand(frame.children.back(), group.parts, depth + 1));
    }
    frame.samples -= std::min(frame.samples, duplicates);
    return duplicates;
  }

private:
  const ProfileIndex &index_;
  const Progress &progress_;
  const uint64_t narrowest_;
  size_t frames_ = 0;
};

} // namespace

FlameNode flameGraph(const ProfileIndex &index, const Progress &progress) {
  FlameNode root;
  FlameBuilder(index, progress).expand(root, Part{ProfileIndex::root}, 0);
  root.samples = index.info().totalSamples;
  return root;
}

} // namespace heatlens
