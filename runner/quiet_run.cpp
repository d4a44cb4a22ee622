#include "runner/quiet_run.h"

#include "indexer/support/error.h"
#include "indexer/support/files.h"

#include <llvm/ADT/ScopeExit.h>

#include <fcntl.h>
#include <unistd.h>

namespace heatlens {

QuietRun::QuietRun(const std::string &program, std::vector<std::string> words, Child::Setup setup) {
  const int input =
      ::open(llvm::sys::fs::is_regular_file("/dev/stdin") ? "/dev/stdin" : "/dev/null",
             O_RDONLY | O_CLOEXEC);
  const llvm::scope_exit closing([&] { ::close(input); });
  setup.files = {input, output.descriptor(), errors.descriptor()};
  child.emplace(program, std::move(words), setup);
}

std::string QuietRun::lastErrors() const {
  constexpr uint64_t mostBytes = 1000;
  const InputFile file(errors.temporaryPath());
  return llvm::StringRef(file.readUpTo(file.size() - std::min(file.size(), mostBytes), mostBytes))
      .trim()
      .str();
}

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> made;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("heatlens", made))
    fail("cannot make a temporary folder: {0}", error.message());
  path_ = absolutePath(made);
}

ScratchFolder::~ScratchFolder() { std::ignore = llvm::sys::fs::remove_directories(path_); }

std::string forShell(llvm::StringRef word) {
  const auto isPlain = [](char letter) {
    return llvm::isAlnum(letter) || llvm::StringRef("/._-+").contains(letter);
  };
  return !word.empty() && llvm::all_of(word, isPlain)
             ? word.str()
             : "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

} // namespace heatlens
