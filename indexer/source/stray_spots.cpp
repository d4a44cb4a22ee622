#include "indexer/source/stray_spots.h"

#include <llvm/ADT/DenseMap.h>

namespace heatlens {
namespace {

class StrayFinder {
public:
  StrayFinder(const ProfileIndex &index, UnitMap &unit) : index_(index) {
    for (Definition &definition : unit.definitions)
      for (const FunctionId function : index.findVariants(definition.name)) {
        definitions_[function] = &definition;
        places_.insert(index.places(function).begin(), index.places(function).end());
      }
  }

  void find() {
    for (const NodeId place : places_) {
      index_.read(place, record_);
      for (const Instance &instance : record_.instances())
        if (Definition *definition = definitions_.lookup(instance.function))
          for (const Sample &sample : instance.samples)
            if (const uint32_t offset = sample.location.offset;
                offset > definition->endLine - definition->line &&
                offset != lineOffset(0, definition->line))
              searchCallers(place, instance, *definition, offset);
    }
    for (const auto &[key, spot] : strays_)
      key.first->spots.push_back(spot);
  }

private:
  void searchCallers(NodeId place, const Instance &instance, Definition &callee, uint32_t offset) {
    constexpr size_t mostCallers = 4;
    llvm::SmallVector<FunctionId, mostCallers> callers;
    for (uint32_t at = instance.parent; at != none && callers.size() < mostCallers;
         at = record_[at].parent)
      callers.push_back(record_[at].function);
    while (callers.size() < mostCallers &&
           (place = index_.node(place).parent) != ProfileIndex::root)
      callers.push_back(index_.node(place).function);
    for (const FunctionId function : callers)
      if (const Definition *caller = definitions_.lookup(function)) {
        const uint32_t line = caller->line + lineOffset(callee.line + offset, caller->line);
        if (line <= caller->endLine)
          strays_.try_emplace({&callee, offset}, Spot{offset, caller->file, line});
      }
  }

  const ProfileIndex &index_;
  llvm::DenseMap<FunctionId, Definition *> definitions_;
  std::set<NodeId> places_;
  Record record_;
  std::map<std::pair<Definition *, uint32_t>, Spot> strays_;
};

} // namespace

void addStraySpots(const ProfileIndex &index, UnitMap &unit) { StrayFinder(index, unit).find(); }

} // namespace heatlens
