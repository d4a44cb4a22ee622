#include "providers/present/eviction_notes.h"

#include "indexer/profile/names.h"
#include "providers/present/eviction_stories.h"
#include "providers/present/tuning_words.h"

namespace heatlens {
namespace {

constexpr const char *showReport = "heatlens.showEvictions";

/// Each try compiles the file again, so a large file's wait for a replay.
std::vector<SourceEdit> editsWorthTrying(const FileEvictions &file, const Progress &progress) {
  constexpr size_t largestFile = 300'000;
  constexpr size_t mostFunctions = 3;
  std::vector<SourceEdit> edits;
  for (size_t rank = 0; rank < std::min(mostFunctions, file.functions.size()); ++rank)
    if (file.code->content.size() <= largestFile)
      if (std::optional<SourceEdit> edit = findSourceEdit(file, file.functions[rank], progress))
        edits.push_back(std::move(*edit));
  return edits;
}

const Spill &spillOf(const Finding &finding) {
  return finding.function->allocation->spills[finding.index];
}

} // namespace

Analysis EvictionNotes::analysis() {
  return {"evictions", "Allocating the registers of",
          [](llvm::StringRef path) { return isCSource(path) || isCHeader(path); },
          [](const AnalysisInput &) { return true; },
          [](const AnalysisInput &input,
             const Progress &progress) -> std::shared_ptr<const CodeAnnotator> {
            const auto file = std::make_shared<FileEvictions>(input.heat, progress);
            return std::make_shared<EvictionNotes>(file, editsWorthTrying(*file, progress));
          }};
}

EvictionNotes::EvictionNotes(std::shared_ptr<const FileEvictions> found,
                             std::vector<SourceEdit> helpful)
    : evictions(std::move(found)), edits(std::move(helpful)) {
  problems = evictions->problems;
  // A hover quotes expressions from these, and must not wait for the disk.
  for (const CodePointer &unit : evictions->code->units)
    for (const std::string &path : unit->compiled->files)
      evictions->code->textOf(path);
  addHintsAndLenses();
  addEdits();
  addDiagnostics();
}

void EvictionNotes::addHintsAndLenses() {
  std::map<const FileCode::Function *, std::vector<Finding>> byFunction;
  for (const auto &[line, spills] : evictions->hotSpills) {
    annotations.push_back(
        {AnnotationKind::Hint, CompiledLine(line), summarizeSpills(spills),
         explainSpill(*evictions, *spills.front().function, spills.front().index)});
    if (const FileCode::Function *function = evictions->code->functionAt(line))
      llvm::append_range(byFunction[function], spills);
  }

  for (const auto &[function, spills] : byFunction) {
    const bool isOther = spills.front().function->matchesBinary == false;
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
  for (const SourceEdit &edit : edits) {
    Annotation<CompiledLine> action = {.kind = AnnotationKind::Action, .label = describe(edit)};
    for (const auto &[line, column] : edit.insertions)
      action.insertions.push_back({line, column, edit.insertedText()});
    if (const FileCode::Function *function = evictions->code->functionAt(
            edit.function->wording.ownLine(edit.function->allocation->place))) {
      action.line = CompiledLine(function->line);
      action.endLine = CompiledLine(function->endLine);
      annotations.push_back(std::move(action));
    }
  }
}

void EvictionNotes::addDiagnostics() {
  constexpr size_t most = 300;
  const size_t before = annotations.size();
  for (const FunctionEvictions &function : evictions->functions) {
    std::set<uint64_t> told;
    for (const uint32_t spill : function.hotSpills)
      if (annotations.size() < before + most && told.insert(function.variableOf(spill)).second)
        addDiagnostic(function, spill);
  }
  for (const Remark &remark : llvm::ArrayRef(evictions->remarks).take_front(most))
    annotations.push_back({.kind = AnnotationKind::Diagnostic,
                           .line = CompiledLine(remark.line),
                           .label = printable(remark.message),
                           .details = remark.pass,
                           .column = remark.column});
}

void EvictionNotes::addDiagnostic(const FunctionEvictions &function, uint32_t index) {
  const Spill &spill = function.allocation->spills[index];
  const Value &value = function.allocation->values[spill.value];
  const ValueWording &wording = function.wording;
  std::vector<RelatedPlace> related;
  const auto link = [&](uint32_t place, const std::string &label) {
    if (const uint32_t own = wording.ownLine(place))
      related.push_back({"", own, label});
    else if (const Place *shown = wording.shownPlace(place))
      related.push_back({wording.pathOf(*shown), shown->line, label});
  };
  if (const Loss loss = lossBehind(*function.allocation, spill); loss.eviction)
    link(loss.eviction->winner.hottestUse,
         text("The winner, {0}, needs {1} here", wording.label(loss.eviction->winner.value),
              loss.eviction->registerName));
  link(value.declaration == none ? value.computedAt : value.declaration,
       text("The victim, {0}, comes from here", wording.label(spill.value)));
  annotations.push_back({.kind = AnnotationKind::Diagnostic,
                         .line = CompiledLine(wording.ownLine(spill.place)),
                         .label = printable(explainSpill(*evictions, function, index)),
                         .details = "eviction",
                         .word = value.variable,
                         .related = std::move(related)});
}

void EvictionNotes::explain(CompiledLine number, llvm::StringRef word, Prose &out) const {
  constexpr size_t mostShown = 2;
  const auto line = uint32_t(number);
  const auto listed = evictions->hotSpills.find(line);
  const std::vector<Finding> *spills =
      listed == evictions->hotSpills.end() ? nullptr : &listed->second;
  const FileCode::Function *function = evictions->code->functionAt(line);
  const std::optional<Finding> variable =
      function ? evictions->variableAt(word, function->line, line) : std::nullopt;

  if (variable) {
    out.paragraph()
        .code(word)
        .plain(" and the register allocator, in ")
        .code(displayNameOf(variable->function->allocation->name));
    for (const std::string &sentence : storyOf(*variable->function, variable->index))
      out.item().withCode(sentence);
  } else if (spills) {
    std::set<uint64_t> told;
    for (const Finding &found : *spills) {
      if (told.size() == mostShown || !told.insert(found.function->variableOf(found.index)).second)
        continue;
      out.paragraph().withCode(explainSpill(*evictions, *found.function, found.index));
      if (const Loss loss = lossBehind(*found.function->allocation, spillOf(found));
          loss.eviction && &found == &spills->front())
        out.plain(" ").withCode(explainLoss(*found.function, loss));
    }
    if (spills->size() > told.size())
      out.paragraph().plain(text("In all, this line has {0}.", countSpills(*spills)));
  }
  for (const SourceEdit &edit : edits)
    if (spills && edit.function == spills->front().function)
      out.paragraph().withCode(describe(edit) + ". A code action does that.");
  if (const auto loop = evictions->hotLoops.find(line); loop != evictions->hotLoops.end()) {
    if (const std::string words = describeLoop(loop->second); !words.empty())
      out.paragraph().plain(words);
    for (const Remark &remark : evictions->remarks)
      if (remark.line == line &&
          llvm::StringRef(remark.message).starts_with("loop not vectorized: "))
        out.paragraph().plain("Clang says: " + remark.message);
  }
  if ((variable || spills) && !evictions->problems.empty())
    out.paragraph().plain("⚠ " + evictions->problems.front().message);
}

} // namespace heatlens
