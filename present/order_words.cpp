#include "present/order_words.h"

namespace heatlens {
namespace {

const char *reasonOf(OrderObstacle::Kind kind) {
  switch (kind) {
    using enum OrderObstacle::Kind;
  case TooManyFiles:
    return "too many files include it to check them all";
  case Template:
    return "it is a template, and each instance has its own layout";
  case Deliberate:
    return "it is packed, aligned by hand or shared between threads";
  case Union:
    return "it lies in a union";
  case Declarations:
    return "its declarations cannot be moved one by one, as with macros, #if or mixed access";
  case Initializer:
    return "it is initialised or unpacked by position, in a way that cannot be rewritten";
  case Lifetime:
    return "the order in which its members are made, destroyed or compared may matter";
  case Cast:
    return "it is cast from or to another type";
  case Bytes:
    return "it is read or written as bytes";
  case Offset:
    return "the offset of a field is taken";
  case None:
  case NoGain:
  case NotParsed:
    break;
  }
  return "";
}

} // namespace

std::string explain(const OrderObstacle &obstacle, const std::string &folder) {
  if (obstacle.kind == OrderObstacle::Kind::NoGain)
    return "No other order of its fields would touch fewer cache lines.";
  if (obstacle.kind == OrderObstacle::Kind::NotParsed)
    return text("No new order is proposed, since its uses could not be checked: {0}. A "
                "compile_commands.json gives Clang the right flags.",
                printable(obstacle.error));
  return text("No new order is proposed, since {0} ({1}:{2}).", reasonOf(obstacle.kind),
              printable(shortPath(obstacle.path, folder)), obstacle.line);
}

std::string describe(const FieldOrder &order) {
  std::vector<std::string> changes;
  const auto add = [&](const char *what, uint64_t before, uint64_t after, const char *unit) {
    if (after < before)
      changes.push_back(text("{0} {1} in place of {2}", what, plural(after, unit), before));
  };
  add("the costly fields lie on", order.before.costlyLines, order.after.costlyLines, "cache line");
  if (changes.empty())
    add("the used fields lie on", order.before.usedLines, order.after.usedLines, "cache line");
  add("the struct has", order.before.size, order.after.size, "byte");
  return text("In this order {0}. The gain is not measured. It assumes that no other program, and "
              "no stored data, has the old layout.",
              llvm::join(changes, ", and "));
}

Page pageOfPatch(llvm::StringRef patch) {
  Page page;
  for (const llvm::StringRef line : splitLines(patch.rtrim('\n')))
    page.row({printable(llvm::join(llvm::split(line, '\t'), "    ")),
              line.starts_with("+")   ? Tone::Better
              : line.starts_with("-") ? Tone::Bad
                                      : Tone::Plain});
  return page;
}

Page pageOf(const OrderAnswer &answer, const std::string &folder) {
  Page page;
  if (answer.order.obstacle)
    return page.paragraph(explain(answer.order.obstacle, folder));
  return page.paragraph(describe(answer.order)).append(pageOfPatch(answer.patch));
}

Json jsonOf(const OrderAnswer &answer) {
  const FieldOrder &order = answer.order;
  if (order.obstacle)
    return {{"patch", nullptr}, {"summary", explain(order.obstacle, "")}};
  return {{"patch", answer.patch},
          {"summary", describe(order)},
          {"fields", order.order},
          {"size", order.after.size}};
}

} // namespace heatlens
