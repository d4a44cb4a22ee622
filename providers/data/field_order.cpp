#include "providers/data/field_order.h"

#include "indexer/source/source_outline.h"
#include "indexer/support/parallel.h"

namespace heatlens {
namespace {

using Kind = OrderObstacle::Kind;

bool isCostly(const FieldHeat &field, const StructHeat &heat) {
  // Less than this part of the struct's cost is a few samples, as of a field that is set once.
  constexpr uint64_t leastPart = 50;
  return field.cost > heat.cost / leastPart;
}

bool isScattered(const StructHeat &heat) {
  return heat.usedCacheLines() >
         std::max<uint64_t>(1, llvm::divideCeil(heat.usedBytes(), StructHeat::cacheLineBytes));
}

std::vector<std::string> unitsThatInclude(const std::string &path, const CompileCommands &commands,
                                          const Progress &progress) {
  SourceOutline outline;
  for (const std::string &file : commands.projectFiles()) {
    progress.stopIfCancelled();
    if (llvm::sys::fs::exists(file))
      outline.add(file, readFile(file));
  }
  std::vector<std::string> units = outline.includersOf(path);
  units.push_back(path);
  std::erase_if(units, [&](const std::string &file) {
    return !llvm::is_contained(commands.sources(), file);
  });
  return units;
}

ReorderFields jobFor(const StructHeat &heat) {
  const llvm::StringRef name = llvm::StringRef(heat.name).split('<').first;
  ReorderFields job = {.path = heat.place.path, .type = name.substr(name.rfind(':') + 1).str()};
  for (const FieldHeat &field : heat.fields)
    if (field.isUsed && !field.declarations.empty())
      (isCostly(field, heat) ? job.costlyFields : job.usedFields)
          .push_back(field.declarations.front().name);
  return job;
}

} // namespace

bool mayGainByOrder(const StructHeat &heat) {
  // Less padding than a word or than this part would hardly show.
  constexpr uint64_t leastPaddedPart = 8;
  StructHeat costly = heat;
  for (FieldHeat &field : costly.fields)
    field.isUsed = isCostly(field, heat);
  return !heat.place.path.empty() &&
         (isScattered(heat) || isScattered(costly) ||
          heat.padding() >= std::max<uint64_t>(sizeof(uint64_t), heat.size / leastPaddedPart));
}

FieldOrder proposeFieldOrder(const StructHeat &heat, Inputs &inputs, const Progress &progress) {
  // Each takes two parses.
  constexpr size_t mostUnits = 200;
  if (!mayGainByOrder(heat) || !inputs.isProjectFile(heat.place.path))
    return {.obstacle = {Kind::NoGain}};
  const std::shared_ptr<const CompileCommands> commands = inputs.commands(progress);
  const std::vector<std::string> units = unitsThatInclude(heat.place.path, *commands, progress);
  if (units.size() > mostUnits)
    return {.obstacle = {Kind::TooManyFiles, heat.place.path, heat.place.line}};

  std::vector<FieldOrder> orders(units.size());
  std::atomic<bool> hasObstacle = false;
  forEachInParallel(units.size(), [&](size_t unit, unsigned) {
    progress.report("Looking for what depends on the order", unit, units.size());
    if (hasObstacle)
      return;
    ReorderFields job = jobFor(heat);
    job.command = commands->commandFor(units[unit]);
    orders[unit] = runJob(job, progress);
    if (orders[unit].obstacle)
      hasObstacle = true;
  });
  std::erase_if(orders, [](const FieldOrder &order) { return !order.hasStruct; });
  if (orders.empty())
    return {.obstacle = {.kind = Kind::NotParsed,
                         .error = "no source file here has exactly one struct of that name"}};
  FieldOrder all = orders.front();
  for (const FieldOrder &order : orders) {
    if (order.obstacle)
      return {.obstacle = order.obstacle};
    llvm::append_range(all.replacements, order.replacements);
  }
  // Macros may give the files different ideas of the struct.
  if (!normalize(all.replacements))
    return {.obstacle = {Kind::Declarations, heat.place.path, heat.place.line}};
  return all;
}

} // namespace heatlens
