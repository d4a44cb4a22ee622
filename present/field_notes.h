#pragma once

#include "present/analysis.h"
#include "queries/fields.h"

namespace heatlens {

/// Heat on the structs that a file defines, and the spills that the binary has on its lines.
class FieldNotes final : public CodeAnnotator {
public:
  static Analysis analysis();
  FieldNotes(FieldsAnswer answer, std::shared_ptr<const MappedFile> file, std::string folder);

  const std::string &source() const override { return file_->content; }
  void explain(CompiledLine line, llvm::StringRef word, Page &out) const override;
  Basis<CompiledLine> basisOf(CompiledLine line) const override;

  /// The layouts of the structs that start at this line.
  Page layoutsAt(CompiledLine line) const;
  /// The last hot one that starts at or before this line, or null.
  const StructHeat *structAround(CompiledLine line) const;

private:
  struct FieldOnLine {
    const StructHeat *owner = nullptr;
    const FieldHeat *field = nullptr;
  };

  void addStruct(const StructHeat &heat, llvm::ArrayRef<llvm::StringRef> lines);
  void addFieldHints();
  void addSpills();

  const FieldsAnswer answer_;
  const std::shared_ptr<const MappedFile> file_;
  const std::string folder_;
  /// These are by line. The instances of a template share theirs.
  std::map<uint32_t, std::vector<const StructHeat *>> structs_;
  std::map<uint32_t, std::vector<FieldOnLine>> fields_;
  std::map<uint32_t, Basis<CompiledLine>> bases_;
};

} // namespace heatlens
