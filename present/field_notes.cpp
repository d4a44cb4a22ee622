#include "present/field_notes.h"

#include "indexer/source/compile_commands.h"
#include "present/fields_page.h"
#include "present/metric_words.h"
#include "providers/hotness/temperature.h"

namespace heatlens {
namespace {

bool canHaveFields(const FileHeat &heat) {
  const ProfileInfo &info = heat.snapshot.sources->index()->info();
  return info.isRecording() && !info.metric.isOfHeap() && heat.snapshot.pin.steps.empty() &&
         heat.snapshot.sources->inputs().isProjectFile(heat.file->path);
}

} // namespace

Analysis FieldNotes::analysis() {
  return {"fields",
          "Naming the data of",
          [](llvm::StringRef path) { return isCSource(path) || isCHeader(path); },
          [](const CodeQuestion &) { return false; },
          [](const CodeQuestion &question,
             const Progress &progress) -> std::shared_ptr<const CodeAnnotator> {
            CurrentLines onDisk;
            return std::make_shared<FieldNotes>(
                askFields(question.heat->snapshot, "", onDisk, progress), question.heat->file,
                question.inputs->root());
          },
          canHaveFields};
}

FieldNotes::FieldNotes(FieldsAnswer answer, std::shared_ptr<const MappedFile> file,
                       std::string folder)
    : answer_(std::move(answer)), file_(std::move(file)), folder_(std::move(folder)) {
  const std::vector<llvm::StringRef> lines = splitLines(file_->content);
  for (const StructHeat &heat : answer_.heat.structs)
    addStruct(heat, lines);
  addFieldHints();
  addSpills();
}

void FieldNotes::addStruct(const StructHeat &heat, llvm::ArrayRef<llvm::StringRef> lines) {
  std::vector<std::pair<uint32_t, const FieldHeat *>> declared;
  for (const FieldHeat &field : heat.fields)
    for (const auto &[name, place] : field.declarations)
      if (place.path == file_->path)
        declared.emplace_back(place.line, &field);
  // No earlier text is kept of a header without code, so its lines may have moved. A macro may
  // declare a few fields too.
  constexpr double leastInPlace = 0.75;
  size_t inPlace = 0;
  std::erase_if(declared, [&](const auto &entry) {
    const bool isThere =
        llvm::any_of(entry.second->declarations, [&](const FieldLayout::Declaration &each) {
          return each.place.line == entry.first && entry.first - 1 < lines.size() &&
                 lines[entry.first - 1].contains(each.name);
        });
    inPlace += isThere;
    return !isThere;
  });
  const size_t all = llvm::count_if(heat.fields, [&](const FieldHeat &field) {
    return !field.declarations.empty() && field.declarations.front().place.path == file_->path;
  });
  if (declared.empty() || double(inPlace) < leastInPlace * double(all))
    return;

  const bool isHere = heat.place.path == file_->path;
  uint32_t last = heat.place.line;
  for (const FieldHeat &field : heat.fields)
    if (!field.declarations.empty() && field.declarations.front().place.path == file_->path)
      last = std::max(last, field.declarations.front().place.line);
  for (const auto &[line, field] : declared) {
    fields_[line].push_back({&heat, field});
    bases_[line] = {{CompiledLine(line), CompiledLine(line)}};
  }
  if (!isHere || !isHot(heat.cost, answer_.index->info()))
    return;
  bases_[heat.place.line] = {{CompiledLine(heat.place.line), CompiledLine(last + 1)}};
  structs_[heat.place.line].push_back(&heat);
  if (structs_[heat.place.line].size() > 1)
    return;
  if (mayGainByOrder(heat))
    annotations.push_back(
        {.kind = AnnotationKind::Action,
         .line = CompiledLine(heat.place.line),
         .label = "Put the costly fields first, if nothing depends on their order",
         .command = {"heatlens.reorderFields"},
         .endLine = CompiledLine(last + 1),
         .basis = bases_[heat.place.line]});
  annotations.push_back({.kind = AnnotationKind::Lens,
                         .line = CompiledLine(heat.place.line),
                         .label = layoutSummaryOf(heat),
                         .command = {"heatlens.showLayout"},
                         .basis = bases_[heat.place.line],
                         .staleLabel = "stale: edited since it was profiled"});
}

void FieldNotes::addFieldHints() {
  for (const auto &[line, fields] : fields_) {
    uint64_t cost = 0;
    for (const FieldOnLine &each : fields)
      cost += each.field->cost;
    if (cost > 0)
      annotations.push_back({AnnotationKind::Hint, CompiledLine(line),
                             shortLabel(cost, answer_.index->metric()),
                             "In the loads and stores of this field"});
  }
}

// For Clang's code, the analysis of evictions says more.
void FieldNotes::addSpills() {
  std::set<uint32_t> hinted;
  for (const SpillHeat &spill : answer_.heat.spills)
    if (spill.line.path == file_->path && !spill.isFromClang &&
        isHot(spill.cost, answer_.index->info()) && hinted.insert(spill.line.line).second)
      annotations.push_back({AnnotationKind::Hint, CompiledLine(spill.line.line), labelOf(spill),
                             text("{0}, found in the profiled binary",
                                  shortLabel(spill.cost, answer_.index->metric()))});
}

Page FieldNotes::layoutsAt(CompiledLine line) const {
  Page page;
  if (const auto found = structs_.find(uint32_t(line)); found != structs_.end())
    for (const StructHeat *heat : found->second)
      page.append(pageOf(*heat, answer_, folder_)).gap();
  return page;
}

const StructHeat *FieldNotes::structAround(CompiledLine line) const {
  const auto after = structs_.upper_bound(uint32_t(line));
  return after == structs_.begin() ? nullptr : std::prev(after)->second.front();
}

void FieldNotes::explain(CompiledLine line, llvm::StringRef, Page &out) const {
  constexpr size_t mostShown = 4;
  if (const auto found = structs_.find(uint32_t(line)); found != structs_.end())
    out.append(pageOf(*found->second.front(), answer_, folder_));
  const auto found = fields_.find(uint32_t(line));
  if (found == fields_.end())
    return;
  size_t shown = 0;
  for (const auto &[owner, field] : found->second) {
    if (field->cost == 0 || shown++ >= mostShown)
      continue;
    out.paragraph(words("{0} takes {1} in its loads and stores. It has {2} at offset {3}.",
                        Words::code(printable(owner->name + "::" + field->name)),
                        strong(shortLabel(field->cost, answer_.index->metric())),
                        plural(field->size, "byte"), field->offset));
    if (!field->accesses.empty())
      out.item(linesOf(field->accesses, answer_, folder_));
  }
}

Basis<CompiledLine> FieldNotes::basisOf(CompiledLine line) const {
  const auto found = bases_.find(uint32_t(line));
  return found == bases_.end() ? Basis<CompiledLine>() : found->second;
}

} // namespace heatlens
