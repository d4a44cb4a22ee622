#pragma once

#include "present/json.h"
#include "present/page.h"

#include <mutex>
#include <set>

namespace heatlens {

/// Standard output and error.
class Console {
public:
  /// `colour` is "auto", "always" or "never".
  explicit Console(llvm::StringRef colour);

  /// Results go to standard error from now on, since standard output holds another program's.
  void leaveOutputAlone();

  void show(const Page &page);
  void json(const Json &value) { jsonText(serialize(value)); }
  void jsonText(llvm::StringRef json);

  /// These go to standard error. A message may have several lines.
  void note(llvm::StringRef label, llvm::StringRef message);
  /// Each is told once.
  void tell(const Problem &problem);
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
  std::set<std::string> told_;
  std::mutex progressMutex_;
  std::chrono::steady_clock::time_point nextProgress_;
  bool isProgressDrawn_ = false;
};

} // namespace heatlens
