#pragma once

#include "indexer/support/error.h"

#include <nlohmann/json.hpp>

namespace heatlens {

using Json = nlohmann::json;

/// One of the server's commands. The front end adds what it is about to the argument.
struct Command {
  enum class Subject { Line, Folder };

  const char *name = nullptr;
  Subject subject = Subject::Line;
  Json argument = Json::object();
};

/// What a piece of text means to the eye. Each way of drawing shows as many as it can.
enum class Tone {
  Plain,
  Strong,
  Quiet,
  Good,
  Warning,
  Bad,
  Alarm,
  Better,
  Waiting,
  Heat2,
  Heat3,
  Heat4,
  Heat5
};

/// For a level of levelOf().
Tone toneOfLevel(int level);

struct Span {
  enum class Kind {
    Text,
    Code,
    /// A line of the file that the page is about. It becomes a link where that is possible.
    Line,
    /// A name, which is shown as code where commands cannot be given.
    Link,
    /// Left out where commands cannot be given.
    Button,
    /// Leads to a heading of the same page.
    Jump,
    Break
  };

  Kind kind = Kind::Text;
  std::string text;
  Tone tone = Tone::Plain;
  /// Of a line, or the anchor of a jump.
  uint32_t target = 0;
  Command command;
};

/// A run of text, in no markup language. All that it is given stays text.
class Words {
public:
  Words() = default;
  Words(llvm::StringRef text, Tone tone = Tone::Plain)
      : Words(Span{.text = text.str(), .tone = tone}) {}
  Words(const std::string &text) : Words(llvm::StringRef(text)) {}
  Words(const char *text) : Words(llvm::StringRef(text)) {}

  static Words code(llvm::StringRef text) { return Words({Span::Kind::Code, text.str()}); }
  static Words line(uint32_t number);
  static Words link(llvm::StringRef text, Command command);
  static Words button(llvm::StringRef text, Command command);
  static Words jump(llvm::StringRef text, uint32_t anchor);
  static Words lineBreak() { return Words({Span::Kind::Break, " "}); }
  static Words join(llvm::ArrayRef<Words> parts, llvm::StringRef separator);

  Words &operator+=(const Words &more);
  friend Words operator+(Words first, const Words &second) { return first += second; }
  /// With all plain spans in this tone.
  Words in(Tone tone) const;
  Words capitalized() const;

  bool empty() const { return spans_.empty(); }
  llvm::ArrayRef<Span> spans() const { return spans_; }
  /// For a label or for JSON. Code stands between backticks.
  std::string str() const;

private:
  explicit Words(Span span);

  std::vector<Span> spans_;
};

inline Words strong(llvm::StringRef text) { return {text, Tone::Strong}; }
inline Words quiet(llvm::StringRef text) { return {text, Tone::Quiet}; }

namespace detail {
/// Each takes the pattern of one value, such as "{0:F2}".
using Filler = std::function<Words(const std::string &pattern)>;
Words fillIn(llvm::StringRef pattern, llvm::ArrayRef<Filler> values);

template <typename Value> Filler fillerOf(const Value &value) {
  return [&value](const std::string &pattern) -> Words {
    if constexpr (std::is_same_v<Value, Words>)
      return value;
    else
      return text(pattern.c_str(), value);
  };
}
} // namespace detail

/// Like text(), and a value may be Words.
template <typename... Values> Words words(const char *pattern, const Values &...values) {
  return detail::fillIn(pattern, {detail::fillerOf(values)...});
}

} // namespace heatlens
