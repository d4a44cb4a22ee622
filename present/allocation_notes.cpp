#include "present/allocation_notes.h"

#include "indexer/assembly/assembly.h"
#include "present/allocations_page.h"

namespace heatlens {

Analysis AllocationNotes::analysis() {
  return {"allocations",
          "Placing the allocations of",
          [](llvm::StringRef path) { return !isAssembly(path); },
          [](const CodeQuestion &) { return false; },
          [](const CodeQuestion &question,
             const Progress &progress) -> std::shared_ptr<const CodeAnnotator> {
            CurrentLines onDisk;
            return std::make_shared<AllocationNotes>(
                askAllocations(question.heat->snapshot, onDisk, progress), question.heat->file,
                question.inputs->root());
          },
          [](const FileHeat &heat) {
            return heat.snapshot.sources->index()->recording().allocations.isKnown();
          }};
}

AllocationNotes::AllocationNotes(AllocationsAnswer answer, std::shared_ptr<const MappedFile> file,
                                 std::string folder)
    : answer_(std::move(answer)), file_(std::move(file)), folder_(std::move(folder)) {
  for (const AllocationsAnswer::Line &line : answer_.lines) {
    if (line.line.file->path != file_->path)
      continue;
    lines_[line.line.line] = &line;
    if (isNotable(line.counts, answer_.total))
      annotations.push_back({AnnotationKind::Hint, CompiledLine(line.line.line),
                             summaryOf(line.counts, answer_), "In one run"});
  }
}

void AllocationNotes::explain(CompiledLine line, llvm::StringRef, Page &out) const {
  const auto found = lines_.find(uint32_t(line));
  if (found == lines_.end())
    return;
  out.paragraph(strong(summaryOf(found->second->counts, answer_)));
  for (const Words &sentence : detailsOf(*found->second, answer_, folder_))
    out.item(sentence);
}

} // namespace heatlens
