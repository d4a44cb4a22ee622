#include "queries/fields.h"

namespace heatlens {
namespace {

/// The name may leave out its namespaces and its template's arguments.
bool isCalled(const StructHeat &heat, llvm::StringRef wanted) {
  const auto fits = [&](llvm::StringRef name) {
    return name.consume_back(wanted) && (name.empty() || name.ends_with("::"));
  };
  return fits(heat.name) || fits(llvm::StringRef(heat.name).split('<').first);
}

} // namespace

OrderAnswer askFieldOrder(const StructHeat &heat, Inputs &inputs, const Progress &progress) {
  OrderAnswer answer = {proposeFieldOrder(heat, inputs, progress)};
  answer.patch = patchOf(answer.order.replacements, inputs.root());
  return answer;
}

FieldsAnswer askFields(const Snapshot &snapshot, llvm::StringRef type, CurrentLines &edits,
                       const Progress &progress) {
  FieldsAnswer answer = {snapshot.sources->index()};
  const std::string &profile = answer.index->file().name();
  if (!answer.index->info().isRecording())
    fail("{0}: fields need the addresses of a recording, and this is a sample profile. Make one "
         "with 'heatlens record'",
         profile);
  if (answer.index->metric().isOfHeap())
    fail("{0}: fields need samples of time, and the event is {1}", profile,
         answer.index->metric().name);
  DataHeat &heat = answer.heat = dataHeatOf(snapshot, DataScope::All, progress);
  if (!type.empty()) {
    std::erase_if(heat.structs, [&](const StructHeat &each) { return !isCalled(each, type); });
    heat.variables.clear();
    heat.spills.clear();
    if (heat.structs.empty())
      fail("{0}: no sample lies at a field of a type called '{1}'. 'heatlens fields' lists those "
           "that have any",
           profile, type);
    for (const StructHeat &each : heat.structs)
      answer.orders.push_back(askFieldOrder(each, snapshot.sources->inputs(), progress));
  }

  const auto follow = [&](const LocalLine &line) {
    if (line.path.empty() || answer.lines.contains(line))
      return;
    const bool isUsers =
        snapshot.sources->inputs().isProjectFile(line.path) && llvm::sys::fs::exists(line.path);
    answer.lines[line] =
        isUsers ? edits.follow({snapshot.sources->open(line.path, progress), line.line})
                : FollowedLine{line.path, ProfiledLine(line.line), CurrentLine(line.line)};
  };
  for (const StructHeat &each : heat.structs) {
    follow({each.place.path, each.place.line});
    for (const FieldHeat &field : each.fields)
      llvm::for_each(llvm::make_first_range(field.accesses), follow);
  }
  for (const VariableHeat &variable : heat.variables)
    llvm::for_each(llvm::make_first_range(variable.accesses), follow);
  for (const SpillHeat &spill : heat.spills)
    follow(spill.line);
  for (const SharingHeat &sharing : heat.sharing)
    for (const SharingHeat::Party &party : sharing.parties)
      follow(party.line);
  return answer;
}

} // namespace heatlens
