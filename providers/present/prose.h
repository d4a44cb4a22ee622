#pragma once

#include "providers/present/json.h"

namespace heatlens {

/// One of the server's commands. The front end adds what it is about to the argument.
struct Command {
  enum class Subject { Line, Folder };

  const char *name = nullptr;
  Subject subject = Subject::Line;
  Json argument = Json::object();
};

/// A few paragraphs, in no markup language. All that it is given stays text.
class Prose {
public:
  enum class Style {
    Paragraph, ///< Starts one.
    Item,      ///< Starts one of a list.
    Plain,
    Bold,
    Code,
    Link,   ///< A name, which is shown as code where links cannot be followed.
    Button, ///< Left out where links cannot be followed.
    Listing ///< One line of a block of code.
  };
  struct Span {
    Style style;
    std::string text;
    Command command;
  };

  Prose &paragraph() { return add(Style::Paragraph, ""); }
  Prose &item() { return add(Style::Item, ""); }
  Prose &plain(llvm::StringRef text) { return add(Style::Plain, text); }
  Prose &bold(llvm::StringRef text) { return add(Style::Bold, text); }
  Prose &code(llvm::StringRef text) { return add(Style::Code, text); }
  Prose &link(llvm::StringRef text, Command command) {
    return add(Style::Link, text, std::move(command));
  }
  Prose &button(llvm::StringRef text, Command command) {
    return add(Style::Button, text, std::move(command));
  }
  Prose &listing(llvm::StringRef line) { return add(Style::Listing, line); }

  /// Text in which code stands between backticks.
  Prose &withCode(llvm::StringRef text) {
    bool isCode = false;
    for (const llvm::StringRef part : llvm::split(text, '`')) {
      add(isCode ? Style::Code : Style::Plain, part);
      isCode = !isCode;
    }
    return *this;
  }

  bool empty() const { return spans.empty(); }

  std::vector<Span> spans;

private:
  Prose &add(Style style, llvm::StringRef text, Command command = {}) {
    spans.push_back({style, printable(text), std::move(command)});
    return *this;
  }
};

} // namespace heatlens
