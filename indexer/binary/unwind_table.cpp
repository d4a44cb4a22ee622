#include "indexer/binary/unwind_table.h"

#include "indexer/binary/debug_entries.h"
#include "indexer/profile/record.h"
#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>

namespace heatlens {
namespace {

using llvm::dwarf::UnwindLocation;

UnwindPlace placeOf(const UnwindLocation &location) {
  using Kind = UnwindPlace::Kind;
  UnwindPlace place = {.offset = location.getOffset(), .isInMemory = location.getDereference()};
  if (location.getLocation() == UnwindLocation::CFAPlusOffset) {
    place.kind = Kind::FrameBase;
  } else if (location.getLocation() == UnwindLocation::RegPlusOffset) {
    place.kind = Kind::Register;
    place.number = location.getRegister();
  } else if (const auto expression = location.getDWARFExpressionBytes()) {
    place.kind = Kind::Expression;
    for (const llvm::DWARFExpression::Operation &step : *expression) {
      if (step.isError())
        return {};
      place.steps.push_back({step.getCode(), step.getNumOperands() ? step.getRawOperand(0) : 0});
    }
  }
  return place;
}

UnwindRule ruleOf(const llvm::dwarf::UnwindRow &row, const llvm::dwarf::CIE &common) {
  UnwindRule rule = {.frameBase = placeOf(row.getCFAValue()),
                     .isSignalFrame = common.getAugmentationString().contains('S')};
  const llvm::dwarf::RegisterLocations &registers = row.getRegisterLocations();
  for (const uint32_t number : registers.getRegisters())
    if (const auto location = registers.getRegisterLocation(number);
        location && location->getLocation() != UnwindLocation::Same)
      rule.saved.push_back({number, placeOf(*location)});
  return rule;
}

class TableBuilder {
public:
  explicit TableBuilder(const BinaryFile &program) : layout_(program.codeLayout()) {}

  void add(llvm::Expected<const llvm::DWARFDebugFrame *> frames) {
    if (!frames)
      return llvm::consumeError(frames.takeError());
    for (const llvm::dwarf::FrameEntry &entry : (*frames)->entries())
      if (const auto *function = llvm::dyn_cast<llvm::dwarf::FDE>(&entry))
        add(*function);
  }

  UnwindTable finish() {
    // Where one function ends and the next begins, the beginning counts.
    std::ranges::stable_sort(table_.rows, {}, [](const UnwindTable::Row &row) {
      return std::pair(row.fileOffset, row.rule != none);
    });
    return std::move(table_);
  }

private:
  void add(const llvm::dwarf::FDE &function) {
    const uint64_t start = function.getInitialLocation();
    const std::optional<uint64_t> offset = layout_.offsetOf(start);
    const auto rows = llvm::expectedToOptional(llvm::dwarf::createUnwindTable(&function));
    if (!offset || !rows || !function.getLinkedCIE())
      return;
    for (const llvm::dwarf::UnwindRow &row : *rows) {
      if (row.getAddress() - start >= function.getAddressRange())
        continue;
      UnwindRule rule = ruleOf(row, *function.getLinkedCIE());
      const auto [known, isNew] = rules_.try_emplace(packed(rule), table_.rules.size());
      if (isNew)
        table_.rules.push_back(std::move(rule));
      table_.rows.push_back({*offset + row.getAddress() - start, known->second});
    }
    table_.rows.push_back({*offset + function.getAddressRange(), none});
  }

  const CodeLayout layout_;
  UnwindTable table_;
  llvm::StringMap<uint32_t> rules_;
};

UnwindTable tableOrNone(const ReadUnwindTable &job, const Progress &progress) {
  try {
    return runJob(job, progress);
  } catch (const Error &) {
    return {};
  }
}

} // namespace

const UnwindRule *UnwindTable::ruleAt(uint64_t fileOffset) const {
  const auto next = std::ranges::upper_bound(rows, fileOffset, {}, &Row::fileOffset);
  return next != rows.begin() && next[-1].rule < rules.size() ? &rules[next[-1].rule] : nullptr;
}

std::optional<std::pair<uint64_t, uint64_t>>
UnwindTable::functionAround(uint64_t fileOffset) const {
  if (!ruleAt(fileOffset))
    return std::nullopt;
  const auto isEnd = [](const Row &row) { return row.rule == none; };
  const auto next = std::ranges::upper_bound(rows, fileOffset, {}, &Row::fileOffset);
  const auto first = std::find_if(std::make_reverse_iterator(next), rows.rend(), isEnd).base();
  const auto end = std::find_if(next, rows.end(), isEnd);
  return std::pair(first->fileOffset, end == rows.end() ? fileOffset + 1 : end->fileOffset);
}

UnwindTable loadUnwindTable(const Build &build, const Progress &progress) {
  return tableOrNone({build}, progress);
}

UnwindTable loadUnwindTableOfOpenFile(const std::string &path, const std::string &name,
                                      const Progress &progress) {
  return tableOrNone({{path, path}, text("{0} {1}", name, FileStamp::of(path).size)}, progress);
}

JobPlan ReadUnwindTable::plan() const {
  if (content.empty())
    return planFor(build);
  return {.description = build.program, .isCached = true, .subject = content};
}

UnwindTable ReadUnwindTable::run(JobTrace &) const {
  const BinaryFile program(build.program);
  TableBuilder builder(program);
  builder.add(openDwarf(program)->getEHFrame());
  if (!build.debug.empty())
    if (const BinaryFile debug(build.debug); !debug.section(".debug_frame").empty())
      builder.add(openDwarf(debug)->getDebugFrame());
  return builder.finish();
}

} // namespace heatlens
