#pragma once

#include "present/annotation.h"
#include "queries/heat.h"

namespace heatlens {

/// What is drawn in the gutter of one line, and after it.
struct Mark {
  /// For its colour: see levelOf().
  int level = 0;
  Trend trend = Trend::Steady;
  /// Each may be empty. A change stands in place of the count.
  std::string change;
  std::string count;
  std::string calls;
  std::string waits;
};

/// Counts, contexts and calls, and their change against a base.
class HeatNotes final : public Annotator<ProfiledLine> {
public:
  explicit HeatNotes(HeatAnswer answer);

  const std::string &source() const override { return heat->file->content; }
  void explain(ProfiledLine line, llvm::StringRef word, Page &out) const override;
  /// For a line that is new, next to `near`.
  void explainNewLine(ProfiledLine near, bool isStale, Page &out) const;
  /// The end of any hover.
  void addFootnote(Page &out) const;
  /// Too many to make for all lines.
  std::vector<std::pair<std::string, Command>> pinActionsAt(ProfiledLine line) const;

  const LineHeat *lineAt(ProfiledLine line) const;
  const FunctionHeat *functionAt(ProfiledLine line) const {
    return heat->functionAt(uint32_t(line));
  }

  const std::shared_ptr<const FileHeat> heat;
  /// By profiled line.
  const std::map<uint32_t, Change> changes;
  /// Only the lines that have something to show.
  std::map<ProfiledLine, Mark> marks;

private:
  void addMarks();
  void addLens(const FunctionHeat &function);
  std::optional<Change> changeOf(const FunctionHeat &function) const;

  const std::shared_ptr<const Comparison> comparison_;
  const ProfileIndex &index_;
  const ProfileInfo &info_;
};

Command pinCommand(const ProfileIndex &index, const Context &context);

} // namespace heatlens
