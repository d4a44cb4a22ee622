#pragma once

#include "indexer/support/progress.h"
#include "providers/present/json.h"
#include "providers/present/text_page.h"

#include <mutex>
#include <set>

namespace heatlens {

enum class Style { Plain, Bold, Dim, Good, Warning, Error, Heat2, Heat3, Heat4, Heat5, Better };

Style styleOfLevel(int level);

/// Standard output and error. All text goes through printable() here.
class Terminal {
public:
  /// `colour` is "auto", "always" or "never".
  explicit Terminal(llvm::StringRef colour);

  /// Results go to standard error from now on, since standard output holds another program's.
  void leaveOutputAlone();

  Terminal &put(llvm::StringRef text, Style style = Style::Plain);
  void line(llvm::StringRef text = "", Style style = Style::Plain);
  void page(const TextPage &page);
  void json(const Json &value) { jsonText(serialize(value)); }
  void jsonText(llvm::StringRef json);
  /// On standard output, as a result.
  void problem(const Problem &problem);

  /// These go to standard error. A message may have several lines.
  void note(llvm::StringRef label, llvm::StringRef message);
  /// Each is told once.
  void warn(llvm::ArrayRef<Problem> problems);
  /// Any thread may call it. It draws only on a terminal, and only for work that takes a while.
  void showProgress(llvm::StringRef activity, double fraction);

  /// Whether a person sees results and errors together.
  bool isOneScreen() const;

  /// Throws if the output could not be written.
  void finish();

private:
  void clearProgress();

  const std::string colour_;
  llvm::raw_ostream *results_ = &llvm::outs();
  bool hasColour_;
  const bool showsProgress_;
  std::set<std::string> warnings_;
  std::mutex progressMutex_;
  std::chrono::steady_clock::time_point nextProgress_;
  bool isProgressDrawn_ = false;
};

/// Pads by characters, where formatv would pad by bytes.
std::string padded(llvm::StringRef text, size_t width);

} // namespace heatlens
