#include "present/race_page.h"

#include "indexer/support/units.h"

namespace heatlens {
namespace {

using Verdict = OutputComparison::Verdict;

std::vector<std::string> namesOf(const RaceResult &result, Verdict verdict,
                                 const std::string &folder) {
  std::vector<std::string> names;
  for (const OutputPart &part : result.outputs.partsThat(verdict))
    names.push_back(part.kind == OutputPart::Kind::File     ? shortPath(part.path, folder)
                    : part.kind == OutputPart::Kind::Status ? "exit status"
                                                            : "standard output");
  return names;
}

void addOutputs(const RaceResult &result, const std::string &folder, Page &page) {
  constexpr size_t mostNames = 6;
  const auto addList = [&](Verdict verdict, const char *heading, Tone tone) {
    const std::vector<std::string> names = namesOf(result, verdict, folder);
    if (!names.empty())
      page.paragraph(
          {text("{0}: {1}{2}", heading,
                llvm::join(llvm::ArrayRef(names).take_front(mostNames), ", "),
                names.size() > mostNames ? text(" and {0} more", names.size() - mostNames) : ""),
           tone});
  };
  const bool differs = !result.outputs.partsThat(Verdict::Differs).empty();
  addList(Verdict::Differs, "The output differs", Tone::Bad);
  addList(Verdict::Same, "The same from both", differs ? Tone::Plain : Tone::Good);
  addList(Verdict::Varies, "Not compared, as it varies from run to run", Tone::Warning);
  if (!result.knowsAllFiles)
    page.paragraph({"Other files that the programs may write were not compared", Tone::Warning});
}

} // namespace

Page pageOf(const RaceAnswer &result, const std::string &folder) {
  const auto &[old, now] = result.programs;
  Page page;
  if (result.isClear())
    page.paragraph({text("{0} is {1} than {2}", now, speedChange(result.ratio), old),
                    result.ratio < 1 ? Tone::Better : Tone::Bad});
  else
    page.paragraph(strong(text("There is no clear difference between {0} and {1}", old, now)));
  const auto figureOf = [&](size_t side) {
    return result.rates ? text("a rate of {0:F1}", (*result.rates)[side])
                        : duration(result.times[side] * 1e9);
  };
  page.paragraph(text(
      "{0} → {1}: {2:F3} times the time, {3}", figureOf(0), figureOf(1), result.ratio,
      result.hasInterval() ? text("and with 95% between {0:F3} and {1:F3}", result.low, result.high)
                           : "from too few or too uneven rounds for an interval"));
  page.paragraph(
      quiet(text("{0} {1}{2}", plural(result.rounds, "round"),
                 result.mode == RaceMode::Together ? "of both at once on one core, by CPU time"
                 : result.rates                    ? "in turn, by the rate that the load prints"
                 : result.hasLoad                  ? "in turn, by the load's wall time"
                                                   : "in turn, by wall time",
                 result.reason.empty() ? "" : ", since " + result.reason)));
  addOutputs(result, folder, page);
  return page;
}

Json jsonOf(const RaceAnswer &result, const std::string &folder) {
  const std::vector<std::string> different = namesOf(result, Verdict::Differs, folder);
  const std::vector<std::string> varying = namesOf(result, Verdict::Varies, folder);
  return {{"ratio", result.ratio},
          {"low", result.hasInterval() ? Json(result.low) : Json()},
          {"high", result.hasInterval() ? Json(result.high) : Json()},
          {"verdict", !result.isClear()  ? "no clear difference"
                      : result.ratio < 1 ? "faster"
                                         : "slower"},
          {"sameOutput", different.empty() && varying.empty()},
          {"outputVaries", !varying.empty()},
          {"outputs",
           {{"same", namesOf(result, Verdict::Same, folder)},
            {"different", different},
            {"varying", varying},
            {"allFiles", result.knowsAllFiles}}},
          {"mode", result.mode == RaceMode::Together ? "together" : "turns"},
          {"reason", result.reason},
          {"rounds", result.rounds},
          {"baseRate", result.rates ? Json((*result.rates)[0]) : Json()},
          {"rate", result.rates ? Json((*result.rates)[1]) : Json()},
          {"baseTime", std::llround(result.times[0] * 1e9)},
          {"time", std::llround(result.times[1] * 1e9)}};
}

} // namespace heatlens
