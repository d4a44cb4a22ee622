#include "providers/data/data_heat.h"

#include "indexer/support/own_code.h"
#include "providers/data/sharing.h"
#include "providers/project/code_library.h"

namespace heatlens {
namespace {

using Kind = DataAccess::Kind;

/// Of those that pass, without counting a byte twice.
uint64_t bytesOf(llvm::ArrayRef<FieldHeat> fields,
                 llvm::function_ref<bool(const FieldHeat &)> passes) {
  uint64_t bytes = 0;
  uint64_t end = 0;
  for (const FieldHeat &field : fields) {
    const uint64_t itsEnd = std::max(end, field.offset + field.size);
    if (passes(field)) {
      bytes += itsEnd - std::max(end, field.offset);
      end = itsEnd;
    }
  }
  return bytes;
}

template <typename Map> auto ranked(Map &map) {
  std::vector<typename Map::mapped_type> list;
  for (auto &[key, entry] : map)
    if (entry.cost > 0)
      list.push_back(std::move(entry));
  std::ranges::stable_sort(list, std::greater(), [](const auto &entry) { return entry.cost; });
  return list;
}

/// A sample or two in the code that fills a struct must not make all its fields count.
void markUsedFields(StructHeat &heat) {
  constexpr uint64_t leastPartOfBlock = 20;
  constexpr uint64_t leastPartOfCost = 50;
  uint64_t costliest = 0;
  for (const FieldHeat &field : heat.fields)
    costliest = std::max(costliest, field.blockCost);
  for (FieldHeat &field : heat.fields)
    field.isUsed =
        field.blockCost > costliest / leastPartOfBlock || field.cost > heat.cost / leastPartOfCost;
}

class Collector {
public:
  explicit Collector(Inputs &inputs) : inputs_(inputs) {}

  void add(const NamedData &data) {
    for (const Sharing &sharing : sharingAmong(data.accesses))
      addSharing(sharing, data.accesses);
    for (const DataAccess &access : data.accesses) {
      const LocalLine line = usersLineAmong(access.lines);
      heat_.outsideStack += access.isOnStack ? 0 : access.cost;
      if (access.kind == Kind::Field) {
        addToFields(access, line, structOf(data.structs[access.layout]));
      } else if (access.kind == Kind::Global || access.kind == Kind::Element) {
        VariableHeat &variable =
            variables_.try_emplace(access.name, VariableHeat{access.name}).first->second;
        variable.cost += access.cost;
        note(line, access.cost, variable.accesses);
      } else if (access.kind == Kind::Spill && !line.path.empty()) {
        spills_
            .try_emplace({line, access.name, access.stores},
                         SpillHeat{line, access.name, !access.stores, 0, data.isFromClang})
            .first->second.cost += access.cost;
      } else if (!access.isOnStack) {
        heat_.unresolved += access.cost;
      }
    }
  }

  DataHeat finish() {
    heat_.structs = ranked(structs_);
    llvm::for_each(heat_.structs, markUsedFields);
    heat_.variables = ranked(variables_);
    heat_.spills = ranked(spills_);
    std::ranges::stable_sort(heat_.sharing, std::greater(), &SharingHeat::cost);
    return std::move(heat_);
  }

private:
  static void note(const LocalLine &line, uint64_t cost, CostsByLine &costs) {
    if (cost > 0 && !line.path.empty())
      costs[line] += cost;
  }

  void addSharing(const Sharing &sharing, llvm::ArrayRef<DataAccess> accesses) {
    SharingHeat &heat = heat_.sharing.emplace_back(SharingHeat{sharing.isFalse, sharing.cost});
    for (const auto &[index, threads] : sharing.parties) {
      const DataAccess &access = accesses[index];
      const LocalLine line = usersLineAmong(access.lines);
      auto same = llvm::find_if(heat.parties, [&](const SharingHeat::Party &party) {
        return party.line == line && party.name == access.name;
      });
      if (same == heat.parties.end())
        same = heat.parties.insert(same, {line, access.name});
      same->stores |= access.stores;
      same->threads.insert(threads.begin(), threads.end());
    }
  }

  const std::string &localPathOf(const std::string &path) {
    const auto [known, isNew] = paths_.try_emplace(path);
    if (isNew && !path.empty())
      known->second = inputs_.paths().localPathOf(inputs_.paths().normalize(path));
    return known->second;
  }

  LocalLine usersLineAmong(llvm::ArrayRef<BuildLine> lines) {
    for (const BuildLine &line : lines)
      if (const std::string &path = localPathOf(line.path);
          !path.empty() && inputs_.isProjectFile(path))
        return {path, line.line};
    return lines.empty() ? LocalLine()
                         : LocalLine{localPathOf(lines.back().path), lines.back().line};
  }

  StructHeat &structOf(const StructLayout &layout) {
    const auto [known, isNew] = structs_.try_emplace({layout.name, layout.size, layout.place.line});
    StructHeat &heat = known->second;
    if (!isNew)
      return heat;
    heat = {layout.name, {localPathOf(layout.place.path), layout.place.line}, layout.size};
    for (FieldLayout field : layout.fields) {
      for (FieldLayout::Declaration &declaration : field.declarations)
        declaration.place.path = localPathOf(declaration.place.path);
      heat.fields.push_back({std::move(field)});
    }
    return heat;
  }

  /// Those that one instruction touches share its cost.
  static void addToFields(const DataAccess &access, const LocalLine &line, StructHeat &heat) {
    std::vector<FieldHeat *> touched;
    for (FieldHeat &field : heat.fields)
      if (field.overlaps(access.offset, access.width))
        touched.push_back(&field);
    if (touched.empty() && !heat.fields.empty())
      touched.push_back(&heat.fields.back());
    for (FieldHeat *field : touched) {
      const uint64_t cost = access.cost / touched.size();
      field->blockCost = std::max(field->blockCost, access.blockCost);
      field->cost += cost;
      heat.cost += cost;
      note(line, cost, field->accesses);
    }
  }

  Inputs &inputs_;
  DataHeat heat_;
  std::map<std::string, std::string> paths_;
  std::map<std::tuple<std::string, uint64_t, uint32_t>, StructHeat> structs_;
  std::map<std::string, VariableHeat> variables_;
  std::map<std::tuple<LocalLine, std::string, bool>, SpillHeat> spills_;
};

} // namespace

uint64_t StructHeat::padding() const {
  return size - std::min(size, bytesOf(fields, [](const FieldHeat &) { return true; }));
}

uint64_t StructHeat::usedBytes() const { return bytesOf(fields, std::mem_fn(&FieldHeat::isUsed)); }

uint64_t StructHeat::usedCacheLines() const {
  uint64_t lines = 0;
  uint64_t next = 0;
  for (const FieldHeat &field : fields) {
    const uint64_t end =
        llvm::divideCeil(field.offset + std::max<uint64_t>(1, field.size), cacheLineBytes);
    if (field.isUsed && end > next)
      lines += end - std::max(std::exchange(next, end), field.offset / cacheLineBytes);
  }
  return lines;
}

double StructHeat::usedShare() const {
  const uint64_t fetched = std::min(size, usedCacheLines() * cacheLineBytes);
  return fetched ? double(usedBytes()) / double(fetched) : 0;
}

DataHeat dataHeatOf(const Snapshot &snapshot, DataScope scope, const Progress &progress) {
  // In a flat profile of a large program, the rest have a sample or two each.
  constexpr size_t mostFunctions = 2000;
  const ProfileIndex &index = *snapshot.sources->index();
  const Recording &recording = index.recording();
  std::vector<const RecordedSymbol *> symbols;
  for (const RecordedSymbol &symbol : recording.symbols)
    if (const RecordedModule &module = recording.modules[symbol.module];
        module.hasLines && !isSystemFile(module.path) && symbol.size > 0 &&
        (scope == DataScope::All || !symbol.registers.empty()))
      symbols.push_back(&symbol);
  std::ranges::stable_sort(symbols, std::greater(), &RecordedSymbol::weight);
  std::map<uint32_t, std::vector<NameData::Function>> byModule;
  for (const RecordedSymbol *symbol : llvm::ArrayRef(symbols).take_front(mostFunctions))
    byModule[symbol->module].push_back(
        {0, symbol->name, symbol->size, symbol->instructions, symbol->registers});

  Collector collector(snapshot.sources->inputs());
  for (auto &[module, functions] : byModule)
    collector.add(snapshot.sources->code().dataIn(module,
                                                  {.functions = std::move(functions),
                                                   .hasSkid = index.metric().hasSkid(),
                                                   .isOnlyWhatRan = true},
                                                  progress));
  return collector.finish();
}

} // namespace heatlens
