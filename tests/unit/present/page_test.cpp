#include "present/html.h"
#include "present/markdown.h"
#include "present/terminal_text.h"

#include <catch2/catch.hpp>

using namespace heatlens;
using Catch::Contains;

TEST_CASE("a name stays text however a page is drawn") {
  const Page page = Page().paragraph(words("in {0}", "<b>*a*</b> `x` line 3\x1b[31m"));
  const MarkdownOptions linking = {
      .linkTo = [](uint32_t line) { return MarkdownOptions::LineLink{line, "file:///a.c"}; }};
  CHECK_THAT(markdownOf(page, linking), Contains(R"(in \<b\>\*a\*\</b\> \`x\` line 3)"));
  CHECK_THAT(htmlOf(page), Contains("in &lt;b&gt;*a*&lt;/b&gt; `x` line 3"));
  CHECK_THAT(terminalTextOf(page, /*hasColour=*/true), !Contains("\x1b[31m"));
}

TEST_CASE("code and lines are drawn as each medium can") {
  const Page page = Page().paragraph(words("{0} on {1}", Words::code("a<b"), Words::line(3)));
  const MarkdownOptions moved = {
      .linkTo = [](uint32_t line) { return MarkdownOptions::LineLink{line + 2, "file:///a.c"}; }};
  CHECK(markdownOf(page, moved) == "`a<b` on [line 5](<file:///a.c#L5>)");
  CHECK(terminalTextOf(page, /*hasColour=*/false) == "`a<b` on line 3\n");
  CHECK_THAT(htmlOf(page), Contains("<code>a&lt;b</code> on line 3"));
}

TEST_CASE("a button is left out where no command can be given") {
  const Page page = Page().paragraph("hot" + Words::button("Pin", {"heatlens.pinContext"}));
  CHECK(markdownOf(page, {}) == "hot");
  CHECK(markdownOf(page, {.argumentOf = [](const Command &) { return Json(1); }}) ==
        "hot · [Pin](command:heatlens.pinContext?%5B1%5D)");
}
