#include "queries/allocations.h"

namespace heatlens {

AllocationsAnswer askAllocations(const Snapshot &snapshot, CurrentLines &edits,
                                 const Progress &progress) {
  constexpr size_t mostCallers = 3;
  const IndexPointer &index = snapshot.sources->index();
  if (!index->recording().allocations.isKnown())
    throw ProblemError(Problem::error(Problem::Code::AllocationsUnknown, index->file().name()));
  AllocationLines found = allocationsByLine(snapshot, progress);
  AllocationsAnswer answer = {index, found.total};
  std::map<const MappedFile *, std::vector<llvm::StringRef>> texts;
  for (LineAllocations &each : found.lines) {
    AllocationsAnswer::Line &line =
        answer.lines.emplace_back(AllocationsAnswer::Line{std::move(each)});
    const auto &[file, number] = line.line;
    std::vector<llvm::StringRef> &text = texts[file.get()];
    if (text.empty())
      text = splitLines(file->content);
    line.now = edits.follow(line.line);
    line.source =
        number - 1 < text.size() ? printable(text[number - 1].trim().take_front(200)) : "";
    for (const LineAllocations::Caller &caller :
         llvm::ArrayRef(line.callers).take_front(mostCallers))
      line.callersNow.push_back(edits.follow(caller.line));
  }
  return answer;
}

} // namespace heatlens
