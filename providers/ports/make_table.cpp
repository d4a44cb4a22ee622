#include "providers/ports/make_table.h"

#include "indexer/jobs/scheduler.h"
#include "indexer/names/names.h"
#include "indexer/recording/symbols/skid.h"
#include "indexer/support/parallel.h"
#include "indexer/support/units.h"
#include "providers/code/counted_code.h"
#include "providers/cpu/cpu_choice.h"
#include "providers/cpu/simulation.h"
#include "providers/hotness/cost.h"
#include "providers/loops/loop_diagnosis.h"
#include "providers/ports/spill_labels.h"

namespace heatlens {
namespace {

constexpr size_t mostLoops = InstructionTable::mostLoops;
constexpr size_t longestPath = InstructionTable::longestPath;

class TableMaker {
public:
  TableMaker(const FileCode &file, const LoadedCode &unit, const FunctionCode &function,
             const TableOptions &options, const Progress &progress)
      : file_(file), unit_(unit), function_(function), progress_(progress),
        table_{function.name, unit.origin, chooseCpu(options.cpu, unit)},
        model_(CpuModel::of(unit.code.triple, table_.cpu.name)),
        code_(file, unit, function, options.isIntel, progress), audit_(options.audit.get()) {
    table_.resources = model_.resources;
    table_.counts = kindOfCounts();
    if (table_.hasCounts())
      table_.metric = file.snapshot.index->metric();
    table_.hasExecutions = code_.counted;
  }

  InstructionTable make() {
    addRows();
    weighRows();
    nameData();
    addLoops();
    labelSpills(file_, unit_, function_, table_);
    noteCircumstances();
    return std::move(table_);
  }

private:
  InstructionTable::Counts kindOfCounts() const {
    using enum InstructionTable::Counts;
    if (llvm::none_of(code_.blockCounts, std::identity()))
      return None;
    if (!code_.samples.empty())
      return Instructions;
    return code_.isRough ? BlocksRoughly : Blocks;
  }

  bool isProjectFile(uint32_t file) {
    const auto [known, isNew] = projectFiles_.try_emplace(file, true);
    if (isNew && file_.snapshot.sources)
      known->second = file_.snapshot.sources->inputs().isProjectFile(unit_.paths[file]);
    return known->second;
  }

  void addRows() {
    InstructionReader reader(model_);
    llvm::DenseMap<unsigned, uint32_t> costs = {{0, none}};
    table_.rows.reserve(code_.instructions.size());
    const CodeRow *last = nullptr;
    for (uint32_t at = 0; at < code_.instructions.size(); ++at) {
      Instruction &instruction = code_.instructions[at];
      const unsigned schedulingClass = reader.read(instruction);
      const auto [cost, isNew] = costs.try_emplace(schedulingClass, none);
      if (auto found = isNew ? reader.cost() : std::nullopt) {
        cost->second = table_.costs.size();
        table_.costs.push_back(std::move(*found));
      }
      InstructionTable::Row row = {std::move(instruction.text), std::move(instruction.callee),
                                   instruction.address, cost->second};
      if (instruction.row) {
        const bool isSame = std::exchange(last, instruction.row) == instruction.row;
        row.source = isSame ? table_.rows.back().source : sourceOf(*last);
        row.line = isSame ? table_.rows.back().line : file_.ownLine(unit_, function_, *last);
      }
      row.count = code_.samples.empty() ? code_.countOf(at) : code_.samples[at];
      row.executions = code_.counted ? code_.executionsOf(at) : 0;
      if (row.executions > 0 && instruction.flow == Instruction::Flow::Branch)
        row.taken =
            row.executions - code_.edgeCount(code_.graph.blockOf[at], code_.graph.blockOf[at] + 1);
      if (audit_ && (code_.countOf(at) > 0 || !table_.hasCounts()))
        row.contradictions =
            audit_->contradictions(table_.cpu.name, instruction.code.getOpcode(), schedulingClass);
      table_.rows.push_back(std::move(row));
    }
  }

  /// By the rule that gives lines their cost, so that the table and the editor agree.
  void weighRows() {
    const std::vector<uint32_t> before = !code_.samples.empty() && table_.metric.hasSkid()
                                             ? likeliestWays(code_.instructions)
                                             : std::vector<uint32_t>(table_.rows.size(), none);
    for (const auto [at, earlier] : llvm::enumerate(before))
      table_.rows[earlier == none ? at : earlier].weight += table_.rows[at].count;
  }

  void nameData() {
    if (code_.samples.empty() || unit_.binary.empty())
      return;
    const NameData job = {
        .functions = {{function_.address, function_.name, function_.bytes.size()}}};
    const NamedData data = file_.snapshot.sources->code().dataIn(unit_.module, job, progress_);
    for (const DataAccess &access : data.accesses) {
      InstructionTable::Row &row =
          table_.rows[code_.instructionAt(access.address - function_.address)];
      row.data = access.kind == DataAccess::Kind::OtherStack ? "" : printable(access.name);
      row.movesSpill = access.kind == DataAccess::Kind::Spill;
      row.isReload = row.movesSpill && !access.stores;
    }
  }

  /// The innermost frame that is neither in a library's header nor a tiny accessor, or else the
  /// outermost.
  uint32_t sourceOf(const CodeRow &row) {
    uint32_t found = none;
    forEachFrame(function_, row, [&](uint32_t file, uint32_t line, uint32_t scope) {
      const bool isLibrary = !file_.isOwn(unit_.paths[file]) && !isProjectFile(file);
      if (scope != none && function_.scopes[scope].parent != none &&
          (isLibrary || isTiny(file, scope)))
        return false;
      found = sourceAt(file, line, scope);
      return true;
    });
    return found;
  }

  /// Code of the file that was asked about stays on its own lines.
  bool isTiny(uint32_t file, uint32_t scope) {
    if (lastLines_.empty()) {
      lastLines_.resize(function_.scopes.size());
      for (const CodeRow &row : function_.rows)
        forEachFrame(function_, row, [&](uint32_t, uint32_t line, uint32_t each) {
          if (each != none)
            lastLines_[each] = std::max(lastLines_[each], line);
          return false;
        });
    }
    return !file_.isOwn(unit_.paths[file]) &&
           isAccessor(function_.scopes[scope].functionLine, lastLines_[scope]);
  }

  uint32_t sourceAt(uint32_t file, uint32_t line, uint32_t scope) {
    if (line == 0)
      return none;
    const auto [known, isNew] = sources_.try_emplace({file, line}, table_.sources.size());
    if (isNew) {
      const FileCode::SourceText &source =
          file_.textOf(unit_.paths[file], unit_.code.files[file].md5);
      const bool isInlined = scope != none && function_.scopes[scope].parent != none;
      table_.sources.push_back(
          {source.path, line, printable(source.line(line).trim().take_front(200)),
           isInlined ? shortName(printable(displayNameOf(function_.scopes[scope].function)), 40)
                     : ""});
    }
    return known->second;
  }

  std::vector<double> blockWeights() const {
    std::vector<double> weights;
    if (code_.hasFrequencies()) {
      for (const FlowGraph::Block &block : code_.graph.blocks)
        weights.push_back(code_.frequencyOf(block.end - 1));
      return weights;
    }
    for (const auto &[block, count] : llvm::zip(code_.graph.blocks, code_.blockCounts)) {
      // Where counts cannot tell two ways apart, the one with a call is mostly the slow path.
      weights.push_back(double(count) / (code_.samples.empty() ? 1 : block.end - block.begin) *
                        (block.hasCall ? 0.99 : 1));
    }
    return weights;
  }

  /// Causes go by the CPU that ran the program, whichever the table is for.
  const CpuModel &recordedModel() const {
    const std::string &cpu = file_.snapshot.index->recording().counted.cpu;
    return !cpu.empty() && model_.target.hasModelOf(cpu) ? CpuModel::of(unit_.code.triple, cpu)
                                                         : model_;
  }

  void addLoops() {
    addRegions();
    if (code_.hasFrequencies() || (table_.metric.isTime() && !code_.samples.empty()))
      diagnosis_.emplace(recordedModel(), code_, *file_.snapshot.index, progress_);
    const std::vector<FlowGraph::Loop> plain =
        diagnosis_ ? std::vector<FlowGraph::Loop>() : code_.graph.loops();
    const std::vector<FlowGraph::Loop> &loops = diagnosis_ ? diagnosis_->loops : plain;
    const std::vector<double> weights = blockWeights();
    for (const FlowGraph::Loop &loop : loops)
      addLoop(loop, loops, weights);
    if (code_.evidence) {
      addCodeOutsideLoops();
      for (const uint32_t at : llvm::seq<uint32_t>(code_.instructions.size()))
        if (const std::optional<Breakdown> breakdown = diagnosis_->breakDownLibraryCall(at))
          table_.libraryCalls[at] = *breakdown;
    }

    std::ranges::stable_sort(table_.loops, std::greater(), &LoopModel::weight);
    table_.loopCount = table_.loops.size();
    table_.loops.resize(std::min(table_.loopCount, mostLoops));
    forEachInParallel(table_.loops.size(), [&](size_t which, unsigned) {
      Scheduler::Turn turn(Scheduler::ofProcess(), {}, progress_);
      turn.wait();
      LoopModel &loop = table_.loops[which];
      loop.unmodelled = simulate(model_, code_.instructions, audit_, loop, progress_);
    });
  }

  void addLoop(const FlowGraph::Loop &loop, llvm::ArrayRef<FlowGraph::Loop> loops,
               llvm::ArrayRef<double> weights) {
    const FlowGraph &graph = code_.graph;
    const bool isAdditive = table_.metric.isAdditive();
    LoopModel model;
    model.count = isAdditive ? 0 : code_.blockCounts[loop.header];
    const std::vector<uint32_t> path = graph.hotPath(loop, weights);
    for (const uint32_t block : path)
      llvm::append_range(model.instructions,
                         llvm::seq(graph.blocks[block].begin, graph.blocks[block].end));
    for (const uint32_t block : loop.blocks)
      addCount(model.count, isAdditive ? code_.blockCounts[block] : 0);
    if (path.empty() || model.instructions.size() > longestPath)
      return;
    if (code_.hasFrequencies())
      model.measured = diagnosis_->measure(loop);
    if (code_.counted ? !model.measured : table_.hasCounts() && model.count == 0)
      return;
    if (code_.evidence)
      model.count = std::llround(diagnosis_->timeOf(loop.blocks));
    else if (diagnosis_ && table_.metric.isTime())
      model.pileUp = diagnosis_->pileUpIn(loop, model.instructions);
    if (diagnosis_)
      model.selfCount = std::llround(diagnosis_->selfTimeOf(diagnosis_->ownBlocksOf(loop)));
    model.weight = isAdditive
                       ? model.count
                       : llvm::SaturatingMultiply<uint64_t>(model.count, model.instructions.size());
    // The inner loop that takes its time comes first.
    model.weight /= model.measured && model.measured->isInherited ? 4 : 1;

    locate(loop, model);
    model.hasCall = llvm::any_of(path, [&](uint32_t block) { return graph.blocks[block].hasCall; });
    model.hasInnerLoop = llvm::any_of(loops, [&](const FlowGraph::Loop &inner) {
      return &inner != &loop && llvm::is_contained(path, inner.header);
    });
    model.isInterpreter = loop.isThreaded;
    model.blocks = loop.blocks.size();
    model.blocksOnPath = path.size();
    model.sources = sourcesOf(loop.blocks);
    table_.loops.push_back(std::move(model));
  }

  void addCodeOutsideLoops() {
    LoopModel model;
    model.measured = diagnosis_->measureOutsideLoops();
    if (!model.measured || !model.measured->selfCauses || function_.scopes.empty())
      return;
    const std::set<uint32_t> blocks = diagnosis_->blocksOutsideLoops();
    model.isOutsideLoops = true;
    model.count = std::llround(diagnosis_->timeOf(blocks));
    model.selfCount = std::llround(diagnosis_->selfTimeOf(blocks));
    model.sources = sourcesOf(blocks);
    if (const CodeRow *first = code_.instructions.front().row)
      forEachFrame(function_, *first, [&](uint32_t file, uint32_t, uint32_t scope) {
        if (scope == none || function_.scopes[scope].parent != none)
          return false;
        const uint32_t line = function_.scopes[scope].functionLine;
        model.source = sourceAt(file, line, scope);
        model.line = file_.isOwn(unit_.paths[file]) ? line : 0;
        return true;
      });
    table_.outsideLoops = std::move(model);
  }

  std::vector<uint32_t> sourcesOf(const std::set<uint32_t> &blocks) const {
    std::vector<uint32_t> sources;
    for (const uint32_t id : blocks)
      for (uint32_t at = code_.graph.blocks[id].begin; at < code_.graph.blocks[id].end; ++at)
        if (table_.rows[at].source != none)
          sources.push_back(table_.rows[at].source);
    std::ranges::sort(sources);
    sources.erase(llvm::unique(sources), sources.end());
    return sources;
  }

  void addRegions() {
    for (const CodeRegion &region : function_.regions) {
      if (region.end - region.begin > longestPath) {
        table_.longRegions.push_back(printable(region.name));
        continue;
      }
      const InstructionTable::Row &first = table_.rows[region.begin];
      LoopModel model;
      model.source = first.source;
      model.line = first.line;
      model.region = printable(region.name);
      llvm::append_range(model.instructions, llvm::seq(region.begin, region.end));
      model.hasCall = llvm::any_of(model.instructions, [&](uint32_t at) {
        return model_.target.instructions->get(code_.instructions[at].code.getOpcode()).isCall();
      });
      table_.loops.push_back(std::move(model));
    }
  }

  /// A loop is written in the innermost function that has all its branches, and starts at the first
  /// line there with one that repeats or leaves it. In assembly text it starts at its header.
  void locate(const FlowGraph::Loop &loop, LoopModel &model) {
    struct Position {
      uint32_t file = 0;
      uint32_t line = UINT32_MAX;
      size_t branches = 0;
    };
    std::map<uint32_t, Position> byScope;
    for (const uint32_t id : loop.blocks) {
      const FlowGraph::Block &block = code_.graph.blocks[id];
      uint32_t at = function_.parsed.empty() ? block.end - 1 : block.begin;
      // A jump that was copied to many places has no line.
      while (loop.isThreaded && at > block.begin &&
             !(code_.instructions[at].row && code_.instructions[at].row->line))
        --at;
      const CodeRow *row = code_.instructions[at].row;
      const auto staysInside = [&](uint32_t next) {
        return next != loop.header && loop.blocks.contains(next);
      };
      if (row && row->line &&
          (function_.parsed.empty()
               ? (loop.isThreaded ? block.jumpsIndirectly
                                  : !llvm::all_of(block.successors, staysInside))
               : id == loop.header))
        forEachFrame(function_, *row, [&](uint32_t file, uint32_t line, uint32_t scope) {
          Position &first = byScope[scope];
          first = line && line < first.line ? Position{file, line, first.branches} : first;
          ++first.branches;
          return false;
        });
    }
    const auto best = std::ranges::max_element(byScope, {}, [](const auto &entry) {
      return std::pair(entry.second.branches, entry.first);
    });
    if (best == byScope.end() || best->second.line == UINT32_MAX)
      return;
    model.source = sourceAt(best->second.file, best->second.line, best->first);
    model.line = file_.isOwn(unit_.paths[best->second.file]) ? best->second.line : 0;
  }

  void noteCircumstances() {
    if (code_.evidence) {
      const ExactCounts &counts = file_.snapshot.index->recording().counted;
      table_.cyclesPerNanosecond = counts.cyclesPerNanosecond;
      table_.engine = counts.engine;
    }
    table_.isOptimized = !unit_.compiled || unit_.compiled->isOptimized;
    table_.ignoresMeasurements = audit_ && !audit_->hasCpu(table_.cpu.name);
  }

  const FileCode &file_;
  const LoadedCode &unit_;
  const FunctionCode &function_;
  const Progress &progress_;
  InstructionTable table_;
  const CpuModel &model_;
  CountedCode code_;
  const Audit *audit_;
  std::optional<LoopDiagnosis> diagnosis_;
  llvm::DenseMap<std::pair<uint32_t, uint32_t>, uint32_t> sources_;
  llvm::DenseMap<uint32_t, bool> projectFiles_;
  /// By scope.
  std::vector<uint32_t> lastLines_;
};

} // namespace

TableOptions TableOptions::from(const Settings &settings, const Progress &progress) {
  TableOptions options = {settings.cpu, settings.syntax == "intel"};
  // One measurement of an opcode is enough to doubt its model.
  if (!settings.measurements.empty())
    options.audit = std::make_shared<const Audit>(
        auditModel(settings.measurements, {.isNaive = true}, progress));
  return options;
}

InstructionTable makeTable(const FileCode &file, const LoadedCode &unit,
                           const FunctionCode &function, const TableOptions &options,
                           const Progress &progress) {
  return TableMaker(file, unit, function, options, progress).make();
}

} // namespace heatlens
