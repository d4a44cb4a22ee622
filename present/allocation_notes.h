#pragma once

#include "present/analysis.h"
#include "queries/allocations.h"

namespace heatlens {

/// What a file's lines allocate, beside whichever event is shown.
class AllocationNotes final : public CodeAnnotator {
public:
  static Analysis analysis();
  AllocationNotes(AllocationsAnswer answer, std::shared_ptr<const MappedFile> file,
                  std::string folder);

  const std::string &source() const override { return file_->content; }
  void explain(CompiledLine line, llvm::StringRef word, Page &out) const override;

private:
  const AllocationsAnswer answer_;
  const std::shared_ptr<const MappedFile> file_;
  const std::string folder_;
  std::map<uint32_t, const AllocationsAnswer::Line *> lines_;
};

} // namespace heatlens
