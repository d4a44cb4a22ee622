#include "cli/terminal.h"

#include "providers/hotness/temperature.h"
#include "providers/present/wording.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/Unicode.h>

namespace heatlens {

using llvm::sys::Process;
using namespace std::chrono_literals;

namespace {

bool usesColour(llvm::StringRef choice, bool isSupported) {
  return choice == "always" ||
         (choice == "auto" && isSupported && Process::GetEnv("NO_COLOR").value_or("").empty());
}

} // namespace

Style styleOfLevel(int level) {
  return level < firstHotLevel ? Style::Dim : Style(int(Style::Heat2) + level - firstHotLevel);
}

Terminal::Terminal(llvm::StringRef colour)
    : colour_(colour), hasColour_(usesColour(colour, Process::StandardOutHasColors())),
      showsProgress_(Process::StandardErrIsDisplayed()),
      nextProgress_(std::chrono::steady_clock::now() + 300ms) {}

void Terminal::leaveOutputAlone() {
  results_ = &llvm::errs();
  hasColour_ = usesColour(colour_, Process::StandardErrHasColors());
}

Terminal &Terminal::put(llvm::StringRef text, Style style) {
  clearProgress();
  constexpr std::array codes = {"",           "1",          "2",        "32",
                                "33",         "1;31",       "38;5;179", "38;5;214",
                                "1;38;5;202", "1;38;5;196", "1;38;5;33"};
  if (hasColour_ && style != Style::Plain)
    *results_ << "\x1b[" << codes[size_t(style)] << 'm' << printable(text) << "\x1b[0m";
  else
    *results_ << printable(text);
  return *this;
}

void Terminal::line(llvm::StringRef text, Style style) {
  put(text, style);
  *results_ << '\n';
}

void Terminal::page(const TextPage &page) {
  constexpr std::array styles = {Style::Plain, Style::Bold, Style::Dim, Style::Good, Style::Error};
  for (const TextPage::Line &next : page.lines)
    line(next.text, styles[size_t(next.tone)]);
}

void Terminal::jsonText(llvm::StringRef json) {
  clearProgress();
  llvm::outs() << json << '\n';
}

void Terminal::problem(const Problem &problem) {
  constexpr std::array styles = {Style::Error, Style::Warning, Style::Dim};
  put(nameOf(problem.severity), styles[size_t(problem.severity)]).put(": ").line(problem.message);
  put("  fix: ", Style::Good).line(problem.fix);
}

void Terminal::note(llvm::StringRef label, llvm::StringRef message) {
  clearProgress();
  llvm::outs().flush();
  std::string lines = text("heatlens: {0}{1}", label, label.empty() ? "" : ": ");
  for (const llvm::StringRef line : llvm::split(message, '\n'))
    lines += printable(line) + '\n';
  llvm::errs() << lines;
}

void Terminal::warn(llvm::ArrayRef<Problem> problems) {
  for (const Problem &problem : problems)
    if (warnings_.insert(problem.message).second)
      note(nameOf(problem.severity), problem.message + " " + problem.fix);
}

bool Terminal::isOneScreen() const { return showsProgress_ && Process::StandardOutIsDisplayed(); }

void Terminal::showProgress(llvm::StringRef activity, double fraction) {
  const std::lock_guard lock(progressMutex_);
  if (!showsProgress_ || std::chrono::steady_clock::now() < nextProgress_)
    return;
  nextProgress_ = std::chrono::steady_clock::now() + 100ms;
  isProgressDrawn_ = true;
  llvm::errs() << text("\r\x1b[K{0}… {1}%", activity, int(fraction * 100));
}

void Terminal::finish() {
  clearProgress();
  llvm::outs().flush();
  if (const std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    fail("cannot write to standard output: {0}", error.message());
  }
}

void Terminal::clearProgress() {
  const std::lock_guard lock(progressMutex_);
  if (std::exchange(isProgressDrawn_, false))
    llvm::errs() << "\r\x1b[K";
}

std::string padded(llvm::StringRef text, size_t width) {
  const size_t used = std::max(0, llvm::sys::unicode::columnWidthUTF8(text));
  return text.str() + std::string(width - std::min(width, used), ' ');
}

} // namespace heatlens
