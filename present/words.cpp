#include "present/words.h"

#include "indexer/support/units.h"
#include "providers/hotness/temperature.h"

namespace heatlens {

Tone toneOfLevel(int level) {
  return level < firstHotLevel ? Tone::Quiet : Tone(int(Tone::Heat2) + level - firstHotLevel);
}

Words::Words(Span span) {
  span.text = printable(span.text);
  if (!span.text.empty())
    spans_.push_back(std::move(span));
}

Words Words::line(uint32_t number) {
  return Words({.kind = Span::Kind::Line, .text = text("line {0}", number), .target = number});
}

Words Words::link(llvm::StringRef text, Command command) {
  return Words({.kind = Span::Kind::Link, .text = text.str(), .command = std::move(command)});
}

Words Words::button(llvm::StringRef text, Command command) {
  return Words({.kind = Span::Kind::Button, .text = text.str(), .command = std::move(command)});
}

Words Words::jump(llvm::StringRef text, uint32_t anchor) {
  return Words({.kind = Span::Kind::Jump, .text = text.str(), .target = anchor});
}

Words Words::join(llvm::ArrayRef<Words> parts, llvm::StringRef separator) {
  Words joined;
  for (const Words &part : parts)
    joined += &part == parts.begin() ? part : separator + part;
  return joined;
}

Words &Words::operator+=(const Words &more) {
  for (const Span &span : more.spans_) {
    const bool goesOn = !empty() && span.kind == Span::Kind::Text &&
                        spans_.back().kind == span.kind && spans_.back().tone == span.tone;
    if (goesOn)
      spans_.back().text += span.text;
    else
      spans_.push_back(span);
  }
  return *this;
}

Words Words::in(Tone tone) const {
  Words toned = *this;
  for (Span &span : toned.spans_)
    span.tone = span.tone == Tone::Plain ? tone : span.tone;
  return toned;
}

Words Words::capitalized() const {
  Words result = *this;
  if (!empty() && spans_.front().kind == Span::Kind::Text)
    result.spans_.front().text[0] = llvm::toUpper(spans_.front().text[0]);
  return result;
}

std::string Words::str() const {
  std::string result;
  for (const Span &span : spans_)
    if (span.kind != Span::Kind::Button)
      result += span.kind == Span::Kind::Code ? "`" + span.text + "`" : span.text;
  return result;
}

Words detail::fillIn(llvm::StringRef pattern, llvm::ArrayRef<Filler> values) {
  Words result;
  while (pattern.contains('{')) {
    const auto [before, fromPlace] = pattern.split('{');
    auto [place, after] = fromPlace.split('}');
    size_t index = 0;
    const bool hasIndex = !place.consumeInteger(10, index);
    require(hasIndex && index < values.size(), "each place of a pattern has a value");
    result += before;
    result += values[index]("{0" + place.str() + "}");
    pattern = after;
  }
  return result + pattern;
}

} // namespace heatlens
