#include "runner/racing/outputs.h"

#include "indexer/support/files.h"

namespace heatlens {
namespace {

std::string hashOfFile(const std::string &path) {
  constexpr uint64_t pieceBytes = 1 << 20;
  const InputFile file(path);
  llvm::BLAKE3 hash;
  for (uint64_t done = 0; done < file.size(); done += pieceBytes)
    hash.update(file.readUpTo(done, pieceBytes));
  return llvm::toHex(hash.final());
}

} // namespace

Outputs outputsOf(const Ending &ending, const Run::Captured &captured,
                  const std::set<std::string> &files) {
  using enum OutputPart::Kind;
  Outputs outputs = {{{StandardOutput}, llvm::toHex(captured.outputHash)},
                     {{Status}, std::to_string(ending.status)}};
  for (const std::string &path : files)
    if (llvm::sys::fs::is_regular_file(path))
      outputs[{File, path}] = hashOfFile(path);
  return outputs;
}

void OutputComparison::add(size_t side, const Outputs &outputs) {
  require(first_ || side == 0, "the old program runs first");
  if (!first_)
    first_ = outputs;
  const auto valueIn = [](const Outputs &all, const OutputPart &part) {
    return all.contains(part) ? all.at(part) : "";
  };
  for (const Outputs *some : {&outputs, &std::as_const(*first_)})
    for (const OutputPart &part : llvm::make_first_range(*some)) {
      Verdict &verdict = verdicts_[part];
      if (valueIn(outputs, part) != valueIn(*first_, part))
        verdict = std::max(verdict, side == 0 ? Verdict::Varies : Verdict::Differs);
    }
}

std::vector<OutputPart> OutputComparison::partsThat(Verdict verdict) const {
  std::vector<OutputPart> parts;
  for (const auto &[part, own] : verdicts_)
    if (own == verdict)
      parts.push_back(part);
  return parts;
}

} // namespace heatlens
