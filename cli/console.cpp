#include "cli/console.h"

#include "present/terminal_text.h"

#include <llvm/Support/Process.h>

namespace heatlens {

using llvm::sys::Process;
using namespace std::chrono_literals;

namespace {

bool usesColour(llvm::StringRef choice, bool isSupported) {
  return choice == "always" ||
         (choice == "auto" && isSupported && Process::GetEnv("NO_COLOR").value_or("").empty());
}

} // namespace

Console::Console(llvm::StringRef colour)
    : colour_(colour), hasColour_(usesColour(colour, Process::StandardOutHasColors())),
      showsProgress_(Process::StandardErrIsDisplayed()),
      nextProgress_(std::chrono::steady_clock::now() + 300ms) {}

void Console::leaveOutputAlone() {
  results_ = &llvm::errs();
  hasColour_ = usesColour(colour_, Process::StandardErrHasColors());
}

void Console::show(const Page &page) {
  clearProgress();
  *results_ << terminalTextOf(page, hasColour_);
}

void Console::jsonText(llvm::StringRef json) {
  clearProgress();
  llvm::outs() << json << '\n';
}

void Console::note(llvm::StringRef label, llvm::StringRef message) {
  clearProgress();
  llvm::outs().flush();
  std::string lines = text("heatlens: {0}{1}", label, label.empty() ? "" : ": ");
  for (const llvm::StringRef line : llvm::split(message, '\n'))
    lines += printable(line) + '\n';
  llvm::errs() << lines;
}

void Console::tell(const Problem &problem) {
  const Explanation explanation = explain(problem);
  if (told_.insert(explanation.message).second)
    note(nameOf(problem.severity), explanation.whole());
}

bool Console::isOneScreen() const { return showsProgress_ && Process::StandardOutIsDisplayed(); }

void Console::showProgress(llvm::StringRef activity, double fraction) {
  const std::lock_guard lock(progressMutex_);
  if (!showsProgress_ || std::chrono::steady_clock::now() < nextProgress_)
    return;
  nextProgress_ = std::chrono::steady_clock::now() + 100ms;
  isProgressDrawn_ = true;
  llvm::errs() << text("\r\x1b[K{0}… {1}%", activity, int(fraction * 100));
}

void Console::finish() {
  clearProgress();
  llvm::outs().flush();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    fail("cannot write to standard output: {0}", error.message());
  }
}

void Console::clearProgress() {
  const std::lock_guard lock(progressMutex_);
  if (std::exchange(isProgressDrawn_, false))
    llvm::errs() << "\r\x1b[K";
}

} // namespace heatlens
