#include "indexer/names/demangling.h"

#include "indexer/profile/limits.h"

#include "indexer/names/rust_names.h"
#include <llvm/Demangle/Demangle.h>
#include <llvm/Demangle/ItaniumDemangle.h>

namespace heatlens {
namespace {

using llvm::itanium_demangle::Node;

/// Stops printing once its budget is spent.
class BoundedPrinter final : public llvm::itanium_demangle::OutputBuffer {
public:
  enum class Detail { Full, NoArguments, OnlyName };

  explicit BoundedPrinter(Detail detail) : detail_(detail) {}
  ~BoundedPrinter() override { std::free(getBuffer()); }

  std::optional<std::string> print(const llvm::ItaniumPartialDemangler &parsed) {
    const char *printed = parsed.finishDemangle(static_cast<OutputBuffer *>(this));
    return isSpent() ? std::nullopt : std::optional<std::string>(printed);
  }

  void printLeft(const Node &node) override {
    if (isSpent())
      return;
    ++steps_;
    if (detail_ != Detail::Full && node.getKind() == Node::KTemplateArgs)
      *this += "<…>";
    else if (detail_ == Detail::OnlyName && node.getKind() == Node::KFunctionEncoding)
      static_cast<const llvm::itanium_demangle::FunctionEncoding &>(node).getName()->print(*this);
    else
      OutputBuffer::printLeft(node);
  }

  void printRight(const Node &node) override {
    ++steps_;
    if (!isSpent() && !(detail_ == Detail::OnlyName && node.getKind() == Node::KFunctionEncoding))
      OutputBuffer::printRight(node);
  }

private:
  bool isSpent() const { return std::max(steps_, getCurrentPosition()) > limits::demangledBytes; }

  const Detail detail_;
  size_t steps_ = 0;
};

} // namespace

std::string demangled(const std::string &name) {
  using enum BoundedPrinter::Detail;
  if (name.starts_with("_R"))
    return expandedSizeOfRustName(name) < limits::demangledBytes ? llvm::demangle(name) : name;
  llvm::ItaniumPartialDemangler parsed;
  if (!llvm::StringRef(name).ltrim('_').starts_with("Z") || parsed.partialDemangle(name.c_str()))
    return name;
  for (const BoundedPrinter::Detail detail : {Full, NoArguments, OnlyName})
    if (std::optional<std::string> printed = BoundedPrinter(detail).print(parsed))
      return std::move(*printed);
  return name;
}

std::optional<std::string> qualifiedName(const std::string &name) {
  llvm::ItaniumPartialDemangler parsed;
  if (!name.starts_with("_Z") || parsed.partialDemangle(name.c_str()) || !parsed.isFunction())
    return std::nullopt;
  return BoundedPrinter(BoundedPrinter::Detail::OnlyName).print(parsed);
}

} // namespace heatlens
