#include "providers/tuning/source_edits.h"

#include "indexer/names/names.h"
#include "providers/evictions/causes.h"
#include "providers/tuning/executed_work.h"

#include "indexer/support/log.h"
#include <llvm/Support/Regex.h>

namespace heatlens {
namespace {

/// Those of the hottest spill code that only cold calls cause.
std::set<std::string> coldCallees(const FileEvictions &file, const FunctionEvictions &function) {
  constexpr size_t mostCallees = 4;
  for (const uint32_t spill : function.hotSpills) {
    std::set<std::string> names;
    for (const uint32_t call : coldCallsBehind(file, function, spill))
      names.insert(function.allocation->calls[call].callee);
    if (!names.empty() && names.size() <= mostCallees && !names.contains(""))
      return names;
  }
  return {};
}

/// The attribute makes every call dearer, from wherever it comes.
bool isRarelyRun(const ProfileIndex &index, const std::string &name) {
  return llvm::all_of(index.findVariants(name), [&](FunctionId function) {
    return index.info().shareOf(index.totals(function).self) < 0.005;
  });
}

// A wrong guess does not compile, or does not help.
std::optional<SourceEdit::Insertion> firstDeclarationOf(const std::string &name,
                                                        llvm::StringRef content) {
  const llvm::Regex declaration(
      text("^([[A-Za-z_][^=;]*[ *&])?{0} *\\(", llvm::Regex::escape(lastWordOf(name))));
  const std::vector<llvm::StringRef> lines = splitLines(content);
  for (const auto [index, line] : llvm::enumerate(lines))
    if (const llvm::StringRef code = line.ltrim(); declaration.match(code)) {
      const bool isCall = llvm::is_contained({"return", "else", "if", "for", "while"},
                                             code.take_while(llvm::isAlnum)) ||
                          (code.starts_with(lastWordOf(name)) && code != line);
      return isCall ? std::nullopt
                    : std::optional(SourceEdit::Insertion{uint32_t(index + 1),
                                                          uint32_t(line.size() - code.size())});
    }
  return std::nullopt;
}

std::string applied(const SourceEdit &edit, const std::string &content) {
  const std::vector<llvm::StringRef> lines = splitLines(content);
  std::set<size_t, std::greater<>> offsets;
  for (const auto &[line, column] : edit.insertions)
    offsets.insert(lines[line - 1].data() - content.data() + column);
  std::string edited = content;
  for (const size_t offset : offsets)
    edited.insert(offset, edit.insertedText());
  return edited;
}

/// Empty if it does not compile, or if the counts no longer fit the function's blocks.
std::optional<Work> workWith(const SourceEdit &edit, const ExecutedWork &executed,
                             const Progress &progress) {
  const FileCode &code = *executed.file.code;
  try {
    const CodePointer unit = executed.compile({.edited = {code.path, applied(edit, code.content)},
                                               .candidates = {{}},
                                               .needsCode = false},
                                              progress);
    const FunctionAllocation *allocation = executed.allocationIn(*unit);
    if (allocation && executed.fits(*allocation) && !unit->compiled->candidates.front().empty())
      return executed.of(unit->compiled->candidates.front());
  } catch (const Error &error) {
    logAt(LogLevel::Info, "with {0}: {1}", edit.attribute, error.what());
  }
  return std::nullopt;
}

} // namespace

std::optional<SourceEdit> findSourceEdit(const FileEvictions &file,
                                         const FunctionEvictions &function,
                                         const Progress &progress) {
  constexpr double leastGain = 0.005;
  SourceEdit edit = {&function};
  bool areDefinedHere = true;
  for (const std::string &name : coldCallees(file, function)) {
    const auto insertion = firstDeclarationOf(name, file.code->content);
    if (!insertion || !isRarelyRun(*file.code->snapshot.index, name))
      return std::nullopt;
    edit.callees.push_back(name);
    edit.insertions.push_back(*insertion);
    const auto &compiled = function.unit->compiled->functions;
    areDefinedHere &=
        std::ranges::find(compiled, name, &FunctionAllocation::name) != compiled.end();
  }
  if (edit.callees.empty())
    return std::nullopt;

  std::optional<const ExecutedWork> executed;
  try {
    edit.before = executed.emplace(file, function, progress).before;
  } catch (const Error &error) {
    // The hints hold without it.
    logAt(LogLevel::Info, "no edit is tried: {0}", error.what());
    return std::nullopt;
  }
  std::optional<SourceEdit> best;
  // A definition elsewhere would not keep the registers that its callers then rely on.
  std::vector<std::string> attributes = {"cold"};
  if (areDefinedHere)
    llvm::append_values(attributes, "preserve_most", "preserve_all");
  for (const std::string &attribute : attributes) {
    edit.attribute = attribute;
    edit.after = workWith(edit, *executed, progress).value_or(edit.before);
    if (edit.after.cost() < (1 - leastGain) * (best ? best->after : edit.before).cost())
      best = edit;
  }
  return best;
}

} // namespace heatlens
