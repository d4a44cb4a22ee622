#include "present/html.h"

#include "indexer/support/units.h"

namespace heatlens {
namespace {

constexpr llvm::StringLiteral opening =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">";

constexpr const char *style = R"(
:root { color-scheme: light dark; font: 14px/1.45 system-ui, sans-serif }
body { margin: 2em auto; max-width: 1200px; padding: 0 1em }
h2 { margin-top: 1.8em } h3 { margin: 1.4em 0 .3em; font-size: 1em }
table { border-collapse: collapse; margin: .5em 0 }
th, td { padding: .1em .6em; text-align: right; font-variant-numeric: tabular-nums }
th { border-bottom: 1px solid #8888 }
.text { text-align: left; overflow-wrap: anywhere }
.code { text-align: left; font: 13px ui-monospace, monospace; white-space: pre-wrap; width: 100% }
h1, h2, h3, p, .code { overflow-wrap: anywhere } .wide { width: 100% } .wide tr { border-top: 1px solid #8883 }
.figure { white-space: nowrap; width: 1% } .slower { background: #e5302055 } .faster { background: #1668dc44 }
@media (max-width: 600px) { body { margin: 1em auto; padding: 0 .5em } th, td { padding: .1em .3em } .code { font-size: 11px; tab-size: 2 } }
.quiet { opacity: .65 } td:not(.code, .text) { white-space: nowrap }
.agrees { background: #2da44e33 } .disagrees { background: #e5484d33 }
.differs { background: #d1242f; color: white; font-weight: bold }
.level2 { background: #f5c51822 } .level3 { background: #f5a01844 }
.level4 { background: #f5701866 } .level5 { background: #e5302088 }
.waiting { background: #9a5cf033 }
.threads { display: grid; grid-template-columns: minmax(0, max-content) minmax(60%, 1fr); gap: 2px .6em; font-size: 12px }
.threads > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.threads svg { width: 100%; height: 18px } .ticks { grid-column: 2; display: flex; justify-content: space-between }
.state0 { color: #e8720c } .state1 { color: #e8c547 } .state2 { color: #8a4fe0 } .state3 { color: #8884 }
.threads path { fill: currentColor }
.frame { box-sizing: border-box; overflow: hidden } .frames { display: flex }
.frame > a { display: block; height: 18px; margin: 0 1px 1px 0; text-indent: 3px; font-size: 12px;
  color: black; text-decoration: none; overflow: hidden; white-space: nowrap; border-radius: 2px }
.frame > a:hover { filter: brightness(.85) }
)";

/// Text that is safe in an element or a quoted attribute.
std::string escaped(llvm::StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::printHTMLEscaped(printable(text), out);
  return result;
}

std::string element(llvm::StringRef name, llvm::StringRef content,
                    llvm::StringRef attributes = "") {
  return text("<{0}{1}>{2}</{0}>", name, attributes, content);
}

std::string classes(llvm::StringRef first, llvm::StringRef second = "") {
  const std::string both = text("{0} {1}", first, second);
  const llvm::StringRef names = llvm::StringRef(both).trim();
  return names.empty() ? "" : text(" class=\"{0}\"", names);
}

const char *classOf(Tone tone) {
  constexpr std::array names = {"",       "",        "quiet",  "agrees",  "disagrees",
                                "slower", "differs", "faster", "waiting", "level2",
                                "level3", "level4",  "level5"};
  static_assert(names.size() == size_t(Tone::Heat5) + 1);
  return names[size_t(tone)];
}

std::string linkTo(std::optional<uint32_t> anchor) {
  return anchor ? text(" href=\"#f{0}\"", *anchor) : "";
}

std::string draw(const Span &span) {
  if (span.kind == Span::Kind::Button)
    return "";
  if (span.kind == Span::Kind::Break)
    return "<br>";
  std::string html = escaped(span.text);
  if (span.kind == Span::Kind::Code || span.kind == Span::Kind::Link)
    html = element("code", html);
  if (span.kind == Span::Kind::Jump)
    html = element("a", html, linkTo(span.target));
  if (span.tone == Tone::Plain)
    return html;
  return span.tone == Tone::Strong ? element("b", html)
                                   : element("span", html, classes(classOf(span.tone)));
}

std::string draw(const Words &words) {
  std::string html;
  for (const Span &span : words.spans())
    html += draw(span);
  return html;
}

std::string draw(const Table::Row &row, const char *cellName) {
  constexpr std::array roles = {"", "figure", "text", "code"};
  std::string html;
  for (const Table::Cell &cell : row.cells)
    html += element(cellName, draw(cell.content),
                    classes(roles[size_t(cell.role)], classOf(cell.background)));
  return element("tr", html, classes(classOf(row.background))) + "\n";
}

std::string draw(const Table &table) {
  std::string html = table.headings.empty() ? "" : draw({table.headings}, "th");
  for (const Table::Row &row : table.rows)
    html += draw(row, "td");
  return element("table", html, classes(table.isWide ? "wide" : ""));
}

void draw(const Flame &flame, std::string &html) {
  // From red to yellow.
  const uint32_t hue = 10 + flame.shade * 7 % 40;
  html += text("<div class=\"frame\" style=\"width:{0:F3}%\"><a{1} title=\"{2}\" "
               "style=\"background:hsl({3} 85% 72%)\">{4}</a><div class=\"frames\">",
               100 * flame.width, linkTo(flame.anchor), escaped(flame.details), hue,
               escaped(flame.label));
  for (const Flame &child : flame.children)
    draw(child, html);
  html += "</div></div>\n";
}

/// Each state lies on those before it. So the last is drawn first, and the others cover its foot.
std::string draw(const Timeline::Row &row) {
  constexpr size_t columns = 250;
  constexpr int levels = 10;
  std::string paths;
  for (size_t state = Waiting::StateCount; state-- > 0;) {
    std::string outline = text("M0 {0}", levels);
    long last = 0;
    for (size_t column = 0; column < columns; ++column) {
      const auto states = row.statesIn(column, columns);
      const long level = std::lround(
          std::accumulate(states.begin(), states.begin() + state + 1, 0.0) * levels / 100);
      if (std::exchange(last, level) != level)
        outline += text("H{0}V{1}", column, levels - level);
    }
    paths += text("<path class=\"state{0}\" d=\"{1}H{2}V{3}z\"/>", state, outline, columns, levels);
  }
  return element("span", escaped(row.label), text(" title=\"{0}\"", escaped(row.label))) +
         element("svg", paths,
                 text(" viewBox=\"0 0 {0} {1}\" preserveAspectRatio=\"none\"", columns, levels));
}

std::string draw(const Timeline &timeline) {
  std::string rows;
  for (const Timeline::Row &row : timeline.rows)
    rows += draw(row) + "\n";
  std::string ticks;
  for (const std::string &tick : timeline.ticks)
    ticks += element("span", escaped(tick));
  std::string legend;
  for (const auto &[state, name] : llvm::enumerate(Timeline::stateNames))
    legend += text("{0} {1} ", element("span", "■", classes(text("state{0}", state))), name);
  return element("p", legend) + element("div",
                                        rows + element("div", ticks, classes("ticks", "quiet")),
                                        classes("threads"));
}

std::string draw(const Block &block) {
  std::string html = escaped(block.label) + draw(block.words);
  switch (block.kind) {
    using enum Block::Kind;
  case Heading:
    return element("h2", html);
  case Subheading:
    return element("h3", html, text(" id=\"f{0}\"", block.anchor.value_or(0)));
  case Paragraph:
  case Item:
  case Detail:
    return element("p", html);
  case Row:
    return element("div", html, classes("code"));
  case Table:
    return draw(*block.table);
  case Timeline:
    return draw(*block.timeline);
  case Flames:
    draw(*block.flames, html);
    break;
  case Gap:
    break;
  }
  return html;
}

} // namespace

std::string htmlOf(const Page &page) {
  std::string body;
  for (const Block &block : page.blocks)
    body += draw(block) + "\n";
  return text(
      "{0}<title>{1}</title><style>{2}</style></head>\n<body><h1>{1}</h1>\n{3}</body></html>\n",
      opening, escaped(page.title), style, body);
}

bool looksLikeOwnPage(llvm::StringRef start) { return start.starts_with(opening); }

} // namespace heatlens
