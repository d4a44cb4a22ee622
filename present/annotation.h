#pragma once

#include "indexer/source/line_numbers.h"
#include "indexer/support/problem.h"
#include "present/page.h"

/// What an analysis says about a file, in a form that every front end can draw.
namespace heatlens {

enum class AnnotationKind {
  Hint,      ///< At the end of its line.
  Lens,      ///< Above its line. It is an action too, since some editors have no lenses.
  Action,    ///< Offered on request, on all its lines.
  Diagnostic ///< Marks a word.
};

/// Another place that a diagnostic points to. In the same file, its line is of the same text.
struct RelatedPlace {
  /// Empty for the same file.
  std::string path;
  uint32_t line = 0;
  std::string label;
};

/// Text that an action puts before the code of a line, which is of the same text.
struct Insertion {
  uint32_t line = 0;
  uint32_t column = 0;
  std::string text;
};

/// The first and last lines of the functions that something was worked out from.
template <typename Line> using Basis = std::vector<std::pair<Line, Line>>;

template <typename Line> bool stillHolds(const Basis<Line> &basis, const LineMap<Line> &lines) {
  return llvm::all_of(
      basis, [&](const auto &range) { return lines.isUnchanged(range.first, range.second); });
}

template <typename Line> struct Annotation {
  AnnotationKind kind = AnnotationKind::Hint;
  Line line = {};
  std::string label;
  /// A hint's tooltip, a lens's title as an action, or a diagnostic's code.
  std::string details;
  Command command;
  /// Of an action. Such an annotation outlives an edit of its first line.
  Line endLine = {};
  /// What a diagnostic marks: the word, or else what is at the column.
  std::string word;
  uint32_t column = 0;
  std::vector<RelatedPlace> related;
  /// In place of a command. Such an action ends with an edit of any of these lines.
  std::vector<Insertion> insertions;
  /// Once any of that is edited, it has `staleLabel` for its label, or without one is left out.
  Basis<Line> basis;
  std::string staleLabel;
};

/// The result of one analysis of one file. It is immutable, and none of its methods reads a file or
/// takes long, so that they can run on the server's main thread.
template <typename Line> class Annotator {
public:
  virtual ~Annotator() = default;

  /// The text that its lines are of.
  virtual const std::string &source() const = 0;
  /// Adds to a hover. `word` is the identifier that is pointed at, or "".
  virtual void explain(Line line, llvm::StringRef word, Page &out) const = 0;
  /// That of what explain() says.
  virtual Basis<Line> basisOf(Line) const { return {}; }

  std::vector<Annotation<Line>> annotations;
  std::vector<Problem> problems;
};

using PlacedAnnotation = Annotation<CurrentLine>;

/// Adds the wanted ones whose lines are still there, on the lines where they are now.
template <typename Line>
void placeAnnotations(const Annotator<Line> &annotator, const LineMap<Line> &lines,
                      llvm::function_ref<bool(AnnotationKind, CurrentLine)> isWanted,
                      std::vector<PlacedAnnotation> &placed) {
  for (const Annotation<Line> &note : annotator.annotations) {
    const bool hasExtent = note.endLine != Line();
    std::optional<CurrentLine> line = lines.currentOf(note.line);
    if (!line && hasExtent)
      line = lines.replacementOf(note.line);
    std::vector<Insertion> insertions = note.insertions;
    for (Insertion &insertion : insertions)
      insertion.line = uint32_t(lines.currentOf(Line(insertion.line)).value_or(CurrentLine()));
    if (!line || !isWanted(note.kind, *line) ||
        std::ranges::count(insertions, 0U, &Insertion::line) > 0)
      continue;
    const bool holds = stillHolds(note.basis, lines);
    if (!holds && note.staleLabel.empty())
      continue;
    placed.push_back({note.kind, *line, holds ? note.label : note.staleLabel, note.details,
                      note.command, hasExtent ? lines.placeOf(note.endLine) : *line, note.word,
                      note.column, note.related, std::move(insertions)});
    for (RelatedPlace &place : placed.back().related)
      if (place.path.empty())
        place.line = uint32_t(lines.placeOf(Line(place.line)));
  }
}

} // namespace heatlens
