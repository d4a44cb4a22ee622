#include "present/eviction_notes.h"

#include "indexer/names/names.h"
#include "present/eviction_stories.h"
#include "present/problems.h"
#include "present/replay_words.h"
#include "present/value_words.h"

namespace heatlens {
namespace {

constexpr const char *showReport = "heatlens.showEvictions";

const Spill &spillOf(const SpillFinding &finding) {
  return finding.function->allocation->spills[finding.index];
}

} // namespace

Analysis EvictionNotes::analysis() {
  return {"evictions", "Allocating the registers of",
          [](llvm::StringRef path) { return isCSource(path) || isCHeader(path); },
          [](const CodeQuestion &) { return true; },
          [](const CodeQuestion &question,
             const Progress &progress) -> std::shared_ptr<const CodeAnnotator> {
            return std::make_shared<EvictionNotes>(
                askEvictions(question, /*triesEdits=*/true, progress));
          }};
}

EvictionNotes::EvictionNotes(EvictionsAnswer found) : answer(std::move(found)) {
  problems = answer.file->problems;
  addHintsAndLenses();
  addEdits();
  addDiagnostics();
  // An action that only starts more work still does so after an edit.
  for (Annotation<CompiledLine> &note : annotations)
    if (note.kind != AnnotationKind::Action || !note.insertions.empty())
      note.basis = basisOf(note.line);
}

// An edit anywhere in a function can change how all its registers are allocated.
Basis<CompiledLine> EvictionNotes::basisOf(CompiledLine line) const {
  Basis<CompiledLine> basis;
  addToBasis(*answer.file->code, uint32_t(line), basis);
  return basis;
}

void EvictionNotes::addHintsAndLenses() {
  std::map<const FileCode::Function *, std::vector<SpillFinding>> byFunction;
  for (const auto &[line, spills] : answer.file->hotSpills) {
    annotations.push_back(
        {AnnotationKind::Hint, CompiledLine(line), summarizeSpills(spills),
         explainSpill(*answer.file, *spills.front().function, spills.front().index).str()});
    if (const FileCode::Function *function = answer.file->code->functionAt(line))
      llvm::append_range(byFunction[function], spills);
  }

  for (const auto &[function, spills] : byFunction) {
    const bool isOther = !spills.front().function->isProfiledCode;
    annotations.push_back({.kind = AnnotationKind::Lens,
                           .line = CompiledLine(function->line),
                           .label = countSpills(spills) + (isOther ? " (different build)" : ""),
                           .command = {showReport},
                           .endLine = CompiledLine(function->endLine)});
    for (const auto &[label, command] :
         {std::pair("Try other register allocations", "heatlens.replayAllocation"),
          {"Tune this function's register allocation", "heatlens.tuneAllocation"}})
      annotations.push_back({.kind = AnnotationKind::Action,
                             .line = CompiledLine(function->line),
                             .label = label,
                             .command = {command},
                             .endLine = CompiledLine(function->endLine)});
  }
}

void EvictionNotes::addEdits() {
  for (const SourceEdit &edit : answer.edits) {
    Annotation<CompiledLine> action = {.kind = AnnotationKind::Action,
                                       .label = describe(edit).str()};
    for (const auto &[line, column] : edit.insertions)
      action.insertions.push_back({line, column, edit.insertedText()});
    if (const FileCode::Function *function = answer.file->code->functionAt(
            edit.function->names.ownLine(edit.function->allocation->place))) {
      action.line = CompiledLine(function->line);
      action.endLine = CompiledLine(function->endLine);
      annotations.push_back(std::move(action));
    }
  }
}

void EvictionNotes::addDiagnostics() {
  constexpr size_t most = 300;
  const size_t before = annotations.size();
  for (const FunctionEvictions &function : answer.file->functions) {
    std::set<uint64_t> told;
    for (const uint32_t spill : function.hotSpills)
      if (annotations.size() < before + most && told.insert(function.variableOf(spill)).second)
        addDiagnostic(function, spill);
  }
  for (const Remark &remark : llvm::ArrayRef(answer.file->remarks).take_front(most))
    annotations.push_back({.kind = AnnotationKind::Diagnostic,
                           .line = CompiledLine(remark.line),
                           .label = printable(remark.message),
                           .details = remark.pass,
                           .column = remark.column});
}

void EvictionNotes::addDiagnostic(const FunctionEvictions &function, uint32_t index) {
  const Spill &spill = function.allocation->spills[index];
  const Value &value = function.allocation->values[spill.value];
  const ValueNames &names = function.names;
  std::vector<RelatedPlace> related;
  const auto link = [&](uint32_t place, const Words &sentence) {
    const std::string label = sentence.str();
    if (const uint32_t own = names.ownLine(place))
      related.push_back({"", own, label});
    else if (const Place *shown = names.shownPlace(place))
      related.push_back({names.pathOf(*shown), shown->line, label});
  };
  if (const Loss loss = lossBehind(*function.allocation, spill); loss.eviction)
    link(loss.eviction->winner.hottestUse,
         words("The winner, {0}, needs {1} here", labelOf(function, loss.eviction->winner.value),
               loss.eviction->registerName));
  link(value.declaration == none ? value.computedAt : value.declaration,
       words("The victim, {0}, comes from here", labelOf(function, spill.value)));
  annotations.push_back({.kind = AnnotationKind::Diagnostic,
                         .line = CompiledLine(names.ownLine(spill.place)),
                         .label = explainSpill(*answer.file, function, index).str(),
                         .details = "eviction",
                         .word = value.variable,
                         .related = std::move(related)});
}

void EvictionNotes::explain(CompiledLine number, llvm::StringRef word, Page &out) const {
  constexpr size_t mostShown = 2;
  const auto line = uint32_t(number);
  const auto listed = answer.file->hotSpills.find(line);
  const std::vector<SpillFinding> *spills =
      listed == answer.file->hotSpills.end() ? nullptr : &listed->second;
  const FileCode::Function *function = answer.file->code->functionAt(line);
  const std::optional<SpillFinding> variable =
      function ? answer.file->variableAt(word, function->line, line) : std::nullopt;

  if (variable) {
    out.paragraph(words("{0} and the register allocator, in {1}", Words::code(word),
                        Words::code(displayNameOf(variable->function->allocation->name))));
    for (const Words &sentence : storyOf(*variable->function, variable->index))
      out.item(sentence);
  } else if (spills) {
    std::set<uint64_t> told;
    for (const SpillFinding &found : *spills) {
      if (told.size() == mostShown || !told.insert(found.function->variableOf(found.index)).second)
        continue;
      out.paragraph(explainSpill(*answer.file, *found.function, found.index));
      if (const Loss loss = lossBehind(*found.function->allocation, spillOf(found));
          loss.eviction && &found == &spills->front())
        out += " " + explainLoss(*found.function, loss);
    }
    if (spills->size() > told.size())
      out.paragraph(text("In all, this line has {0}.", countSpills(*spills)));
  }
  for (const SourceEdit &edit : answer.edits)
    if (spills && edit.function == spills->front().function)
      out.paragraph(describe(edit) + ". A code action does that.");
  if (const auto loop = answer.file->hotLoops.find(line); loop != answer.file->hotLoops.end()) {
    if (const std::string sentence = describeLoop(loop->second); !sentence.empty())
      out.paragraph(sentence);
    for (const Remark &remark : answer.file->remarks)
      if (remark.line == line &&
          llvm::StringRef(remark.message).starts_with("loop not vectorized: "))
        out.paragraph("Clang says: " + remark.message);
  }
  if ((variable || spills) && !problems.empty())
    out.paragraph("⚠ " + heatlens::explain(problems.front()).message);
}

} // namespace heatlens
