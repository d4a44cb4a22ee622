#include "providers/present/html.h"

#include "indexer/support/error.h"
#include "providers/present/wording.h"

namespace heatlens {
namespace {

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
.quiet { opacity: .65 } .source td:not(.code) { white-space: nowrap }
.agrees { background: #2da44e33 } .disagrees { background: #e5484d33 }
.differs { background: #d1242f; color: white; font-weight: bold }
.level2 { background: #f5c51822 } .level3 { background: #f5a01844 }
.level4 { background: #f5701866 } .level5 { background: #e5302088 }
.frame { box-sizing: border-box; overflow: hidden } .frames { display: flex }
.frame > a { display: block; height: 18px; margin: 0 1px 1px 0; text-indent: 3px; font-size: 12px;
  color: black; text-decoration: none; overflow: hidden; white-space: nowrap; border-radius: 2px }
.frame > a:hover { filter: brightness(.85) }
)";

} // namespace

std::string escapeHtml(llvm::StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream out(escaped);
  llvm::printHTMLEscaped(printable(text), out);
  return escaped;
}

bool looksLikeOwnPage(llvm::StringRef start) {
  const std::string page = htmlPage("", "");
  return start.starts_with(llvm::StringRef(page).split("<title>").first);
}

std::string htmlPage(llvm::StringRef title, llvm::StringRef body) {
  return text(
      "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
      "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
      "'unsafe-inline'\">"
      "<title>{0}</title><style>{1}</style></head>\n<body><h1>{0}</h1>\n{2}</body></html>\n",
      escapeHtml(title), style, body);
}

} // namespace heatlens
