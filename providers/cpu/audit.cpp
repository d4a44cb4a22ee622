#include "providers/cpu/audit.h"

#include "indexer/measurements/exegesis.h"
#include "indexer/support/archive.h"
#include "indexer/support/units.h"
#include "providers/cpu/clustering.h"
#include "providers/cpu/cpu_model.h"
#include "providers/cpu/ideal_pressure.h"

#include <llvm/ADT/MapVector.h>

namespace heatlens {
namespace {

/// Measurements of one mode on one CPU.
class Series {
public:
  Series(const std::string &path, const Measurement &first, const AuditOptions &options,
         Audit &audit)
      : path_(path), first_(first), options_(options), audit_(audit), model_(modelOf(path, first)) {
    for (unsigned opcode = 0; opcode < model_.target.instructions->getNumOpcodes(); ++opcode)
      opcodes_[model_.target.instructions->getName(opcode)] = opcode;
    for (unsigned id = 1; id < model_.target.registers->getNumRegs(); ++id)
      registers_[model_.target.registers->getName(id)] = id;
  }

  void add(const Measurement &measurement) {
    const std::optional<llvm::MCInst> instruction = parse(measurement.instructions.front());
    if (!instruction)
      unknown_.push_back(measurement.instructions.front());
    // llvm-exegesis leaves a failed measurement out of DBSCAN only.
    if (!instruction || (!measurement.error.empty() && !options_.isNaive) ||
        measurement.values.empty()) {
      ++audit_.errors;
      return;
    }
    Point point;
    std::vector<std::string> names;
    for (const auto &[name, value] : measurement.values) {
      names.push_back(name);
      point.values.push_back(value);
    }
    if (!points_.empty() && names != names_)
      fail("{0}: measurements of one mode have different keys: {1}, and {2}", path_,
           llvm::join(names_, " "), llvm::join(names, " "));
    names_ = std::move(names);
    const unsigned opcode = instruction->getOpcode();
    const unsigned schedulingClass =
        model_.resolveClass(model_.target.instructions->get(opcode).getSchedClass(), *instruction);
    point.key = keys_
                    .try_emplace({opcode, options_.isNaive ? schedulingClass : 0,
                                  options_.isNaive ? "" : measurement.config},
                                 keys_.size())
                    .first->second;
    points_.push_back(std::move(point));
    subjects_.emplace_back(opcode, schedulingClass);
  }

  void finish() {
    options_.isNaive ? clusterByKey(points_, options_.clusteringEpsilon)
                     : clusterByDensity(points_, options_.leastPoints.value_or(usualLeastPoints()),
                                        options_.clusteringEpsilon);
    llvm::MapVector<std::pair<unsigned, uint32_t>, std::vector<const Point *>> groups;
    for (const auto &[point, subject] : llvm::zip(points_, subjects_)) {
      audit_.noise += point.cluster == none;
      if (point.cluster == none)
        audit_.noiseOpcodes.insert(model_.target.instructions->getName(subject.first).str());
      audit_.unstable += point.isUnstable;
      if (point.cluster != none && point.isUnstable == options_.showsUnstable)
        groups[{subject.second, point.cluster}].push_back(&point);
    }
    for (const auto &[key, members] : groups)
      audit_.clusters.push_back(compare(key.first, members));
    if (!unknown_.empty())
      audit_.problems.push_back(Problem::warning(Problem::Code::UnknownInstructions, path_,
                                                 unknown_.front(), unknown_.size()));
  }

private:
  size_t usualLeastPoints() const {
    constexpr size_t usual = 3;
    std::map<unsigned, size_t> points;
    for (const auto &[opcode, schedulingClass] : subjects_)
      if (++points[opcode] == usual)
        return usual;
    return 1;
  }

  static const CpuModel &modelOf(const std::string &path, const Measurement &measurement) {
    try {
      return CpuModel::of(measurement.triple, measurement.cpu.empty() ? "?" : measurement.cpu);
    } catch (const Error &error) {
      fail("{0}: {1}", path, error.what());
    }
  }

  /// Reads "ADD32ri8 EAX EAX i_0x1".
  std::optional<llvm::MCInst> parse(llvm::StringRef written) const {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(written, words);
    if (words.empty() || !opcodes_.contains(words.front()))
      return std::nullopt;
    llvm::MCInst instruction;
    instruction.setOpcode(opcodes_.at(words.front()));
    for (llvm::StringRef word : llvm::drop_begin(words))
      if (uint64_t value = 0; word.consume_front("i_0x") && !word.getAsInteger(16, value))
        instruction.addOperand(llvm::MCOperand::createImm(value));
      else if (registers_.contains(word) || word == "%noreg")
        instruction.addOperand(llvm::MCOperand::createReg(registers_.lookup(word)));
      else if (word == "INVALID" || word.starts_with("f_"))
        instruction.addOperand({});
      else
        return std::nullopt;
    // Resolving a variant class reads operands without checking that they are there.
    while (instruction.size() <
           model_.target.instructions->get(instruction.getOpcode()).getNumOperands())
      instruction.addOperand(llvm::MCOperand::createReg(0));
    return instruction;
  }

  std::optional<double> modelled(const llvm::MCSchedClassDesc &described,
                                 llvm::StringRef name) const {
    const llvm::MCSubtargetInfo &cpu = *model_.target.subtarget;
    if (!described.isValid() || (first_.mode != "uops" && names_.size() != 1))
      return std::nullopt;
    if (first_.mode == "latency")
      return std::max(0, llvm::MCSchedModel::computeInstrLatency(cpu, described));
    if (first_.mode == "inverse_throughput")
      return llvm::MCSchedModel::getReciprocalThroughput(cpu, described);
    for (unsigned kind = 1; kind < model_.schedule.getNumProcResourceKinds(); ++kind)
      if (name == model_.schedule.getProcResource(kind)->Name || name == std::to_string(kind))
        return idealPressure(cpu, described)[kind];
    return name == "NumMicroOps" ? std::optional<double>(described.NumMicroOps) : std::nullopt;
  }

  AuditCluster compare(unsigned schedulingClass, const std::vector<const Point *> &members) const {
    AuditCluster cluster = {.mode = first_.mode,
                            .cpu = first_.cpu,
                            .schedulingClass = schedulingClass,
                            .points = members.size()};
    for (const Point *point : members)
      if (const unsigned opcode = subjects_[point - points_.data()].first;
          cluster.opcodeIds.insert(opcode).second)
        cluster.opcodes.push_back(model_.target.instructions->getName(opcode).str());
    const std::vector<double> centre = centreOf(members);
    std::vector<double> expected;
    for (const auto &[name, measured] : llvm::zip(names_, centre)) {
      cluster.dimensions.push_back(
          {name, measured, modelled(*model_.schedule.getSchedClassDesc(schedulingClass), name)});
      expected.push_back(cluster.dimensions.back().modelled.value_or(INFINITY));
    }
    // A clock is less exact than a counter.
    const double epsilon = std::max(options_.inconsistencyEpsilon,
                                    first_.info == timedByClock ? 0.1 * centre.front() : 0);
    cluster.matchesModel = areWithin(epsilon, centre, expected);
    // The verdict is by the distance over all dimensions. The largest gaps are marked until the
    // rest would pass.
    while (!areWithin(epsilon, centre, expected)) {
      const size_t worst =
          *std::ranges::max_element(std::views::iota(size_t(0), centre.size()), {},
                                    [&](size_t at) { return std::abs(centre[at] - expected[at]); });
      cluster.dimensions[worst].differs = true;
      expected[worst] = centre[worst];
    }
    return cluster;
  }

  const std::string &path_;
  const Measurement &first_;
  const AuditOptions &options_;
  Audit &audit_;
  const CpuModel &model_;
  llvm::StringMap<unsigned> opcodes_;
  llvm::StringMap<unsigned> registers_;
  std::vector<std::string> names_;
  std::map<std::tuple<unsigned, unsigned, std::string>, uint32_t> keys_;
  std::vector<Point> points_;
  /// The opcode and the scheduling class of each point.
  std::vector<std::pair<unsigned, unsigned>> subjects_;
  std::vector<std::string> unknown_;
};

} // namespace

std::vector<AuditCluster::Dimension> AuditCluster::differences() const {
  std::vector<Dimension> different;
  llvm::copy_if(dimensions, std::back_inserter(different), std::mem_fn(&Dimension::differs));
  return different;
}

std::optional<double> Audit::correction(llvm::StringRef cpu, llvm::StringRef mode, unsigned opcode,
                                        unsigned schedulingClass) const {
  for (const AuditCluster &cluster : clusters)
    if (!cluster.matchesModel && cluster.schedulingClass == schedulingClass && cluster.cpu == cpu &&
        cluster.mode == mode && cluster.opcodeIds.contains(opcode))
      return cluster.dimensions.front().measured;
  return std::nullopt;
}

std::vector<AuditCluster::Dimension> Audit::contradictions(const std::string &cpu, unsigned opcode,
                                                           unsigned schedulingClass) const {
  std::vector<AuditCluster::Dimension> all;
  for (const AuditCluster &cluster : clusters)
    if (!cluster.matchesModel && cluster.schedulingClass == schedulingClass && cluster.cpu == cpu &&
        cluster.opcodeIds.contains(opcode))
      llvm::append_range(all, cluster.differences());
  return all;
}

Audit auditModel(const std::string &path, const AuditOptions &options, const Progress &progress) {
  std::vector<Measurement> measurements;
  try {
    measurements = runJob(ReadMeasurements{path}, progress);
  } catch (const Error &error) {
    fail("{0}{1}", llvm::StringRef(error.what()).starts_with(path) ? "" : path + ": ",
         error.what());
  }
  Audit audit = {.points = measurements.size()};
  std::map<std::pair<std::string, std::string>, Series> series;
  for (const Measurement &measurement : measurements) {
    series.try_emplace({measurement.cpu, measurement.mode}, path, measurement, options, audit)
        .first->second.add(measurement);
    audit.cpus.insert(measurement.cpu);
  }
  for (auto &[key, one] : series) {
    progress.stopIfCancelled();
    one.finish();
  }
  return audit;
}

} // namespace heatlens
