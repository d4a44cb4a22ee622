#include "indexer/binary/count_branches.h"

#include "indexer/binary/code_map.h"
#include "indexer/names/names.h"

#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

/// A function, or one inlined copy of it.
struct Counted {
  struct Line {
    /// The hottest instruction of each copy that GCC made of the line.
    std::map<uint32_t, uint64_t> copies;
    std::map<std::string, uint64_t> callees;
  };

  uint64_t total = 0;
  uint64_t head = 0;
  std::map<Location, Line> lines;
  std::map<std::pair<Location, std::string>, Counted> inlined;

  void print(const std::string &indent, std::string &out) const {
    const auto start = [&](Location location) {
      out += text("{0}{1}{2}: ", indent, location.offset,
                  location.discriminator ? text(".{0}", location.discriminator) : "");
    };
    for (const auto &[location, line] : lines) {
      uint64_t sum = 0;
      for (const auto &[copy, count] : line.copies)
        addCount(sum, count);
      start(location);
      out += std::to_string(sum);
      for (const auto &[callee, count] : line.callees)
        out += text(" {0}:{1}", callee, count);
      out += '\n';
    }
    for (const auto &[call, callee] : inlined) {
      start(call.first);
      out += text("{0}:{1}\n", call.second, callee.total);
      callee.print(indent + " ", out);
    }
  }
};

/// From version 16, GCC says in a discriminator how often it unrolled the code, and which copy
/// this is.
bool describesCopies(llvm::StringRef producer) {
  llvm::SmallVector<llvm::StringRef> found;
  unsigned major = 0;
  return llvm::Regex("^GNU [^ ]+ ([0-9]+)\\.").match(producer, &found) &&
         !found[1].getAsInteger(10, major) && major >= 16;
}

class BranchCounter {
public:
  BranchCounter(const Build &build, const BranchCounts &counts) : debug_(build) {
    std::map<uint64_t, uint64_t> changes;
    for (const auto &[from, to, count] : counts.runs)
      // Interrupts and lost records pair branches that have no straight code between them.
      if (const auto function = debug_.symbols.around(from);
          !function.empty() && function.data() == debug_.symbols.around(to).data()) {
        changes[from] += count;
        changes[to + 1] -= count;
        sampled_.emplace(from, function);
      }
    uint64_t running = 0;
    for (const auto &[address, change] : changes)
      coverage_[address] = running += change;
    std::set<uint64_t> done;
    for (const auto &[address, function] : sampled_)
      if (done.insert(function.front().address).second)
        countFunction(SymbolTable::best(function, ""));
    for (const CountedSpan &jump : counts.jumps)
      countCall(jump);
  }

  std::string print() const {
    std::string out;
    for (const auto &[name, function] : functions_) {
      out += text("{0}:{1}:{2}\n", name, function.total, function.head);
      function.print(" ", out);
    }
    return out;
  }

private:
  struct Unit {
    Unit(const DebugInfo &debug, uint32_t id)
        : code(debug, id, map),
          describesCopies(heatlens::describesCopies(debug.entries.string(
              debug.units[id]->getNonSkeletonUnitDIE(), llvm::dwarf::DW_AT_producer))) {}

    Location locationOf(uint32_t scope, uint32_t line, uint32_t discriminator) const {
      return {lineOffset(line, code.baseLine(code.scopes[scope].definition)),
              describesCopies ? discriminator & 0xff : discriminator};
    }

    UnitMap map;
    CodeMap code;
    bool describesCopies;
  };

  const Unit *unitAt(uint64_t address) {
    const uint32_t id = debug_.unitAt(address);
    return id == none ? nullptr : &units_.try_emplace(id, debug_, id).first->second;
  }

  /// Adds `total` to the scope and to all that it is inlined into.
  Counted &countedFor(const Unit &unit, uint32_t id, Counted &function, uint64_t total) {
    const CodeMap::Scope &scope = unit.code.scopes[id];
    if (scope.parent == none)
      return function;
    Counted &counted =
        countedFor(unit, scope.parent, function, total)
            .inlined[{unit.locationOf(scope.parent, scope.callLine, scope.callDiscriminator),
                      unit.map.definitions[scope.definition].name}];
    addCount(counted.total, total);
    return counted;
  }

  void countFunction(const SymbolTable::Symbol &symbol) {
    Counted &function = functions_[stemOf(symbol.name).str()];
    const Unit *unit = unitAt(symbol.address);
    for (uint64_t address = symbol.address; address < symbol.address + symbol.size;) {
      const CodeMap::Row *row = unit ? unit->code.rowAt(address) : nullptr;
      const auto next = coverage_.upper_bound(address);
      const uint64_t count = next == coverage_.begin() ? 0 : std::prev(next)->second;
      const uint64_t end = std::min(
          {symbol.address + symbol.size, next == coverage_.end() ? UINT64_MAX : next->first,
           row && row != &unit->code.rows.back() ? row[1].address.second : UINT64_MAX});
      const uint64_t total = llvm::SaturatingMultiply(count, end - std::exchange(address, end));
      addCount(function.total, total);
      if (!row || row->scope == none)
        continue;
      Counted &counted = countedFor(*unit, row->scope, function, total);
      if (row->line == 0 || row->isStray)
        continue;
      const uint32_t copies = unit->describesCopies ? row->discriminator >> 8 : 0;
      uint64_t &hottest = counted.lines[unit->locationOf(row->scope, row->line, row->discriminator)]
                              .copies[copies >> 7];
      hottest =
          std::max(hottest, llvm::SaturatingMultiply<uint64_t>(count, std::max(1U, copies & 0x7f)));
    }
  }

  void countCall(const CountedSpan &jump) {
    const auto callee = debug_.symbols.startingAt(jump.to);
    if (callee.empty() || callee.front().name.contains(".cold"))
      return;
    const std::string name = stemOf(SymbolTable::best(callee, "").name).str();
    addCount(functions_[name].head, jump.count);
    const auto caller = debug_.symbols.around(jump.from);
    const Unit *unit = caller.empty() ? nullptr : unitAt(jump.from);
    if (const CodeMap::Row *row = unit ? unit->code.rowAt(jump.from) : nullptr;
        row && row->scope != none && row->line != 0)
      addCount(countedFor(*unit, row->scope,
                          functions_[stemOf(SymbolTable::best(caller, "").name).str()], 0)
                   .lines[unit->locationOf(row->scope, row->line, row->discriminator)]
                   .callees[name],
               jump.count);
  }

  const DebugInfo debug_;
  std::map<uint64_t, llvm::ArrayRef<SymbolTable::Symbol>> sampled_;
  /// How often the code ran, from each address up to the next.
  std::map<uint64_t, uint64_t> coverage_;
  std::map<uint32_t, Unit> units_;
  std::map<std::string, Counted> functions_;
};

} // namespace

std::string CountBranches::run(JobTrace &) const { return BranchCounter(build, counts).print(); }

std::vector<uint64_t> KeepDescribed::run(JobTrace &) const {
  const DebugInfo &debug = openedBuild(build);
  std::vector<uint64_t> kept = addresses;
  for (uint64_t &address : kept)
    address = debug.unitAt(address) == none ? 0 : address;
  return kept;
}

} // namespace heatlens
