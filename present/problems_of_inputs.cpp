// The words for what is wrong with the settings, with finding the inputs and with comparing them.
#include "present/problem_data.h"

#include "indexer/support/version.h"
#include "present/metric_words.h"

namespace heatlens {
namespace {

std::string howToGetProfile() {
  return text("Make one with 'heatlens record -- PROGRAM' or llvm-profgen, or name one with {0} or "
              "with 'profile:' in .heatlens.yaml.",
              wayToGive("--profile", "profile"));
}

std::string withoutStop(const std::string &sentence) {
  return llvm::StringRef(sentence).rtrim('.').str();
}

/// `side` is 0 for the base.
std::string meaningOfSide(const ProblemData &data, size_t side) {
  return meaningOfCounts(Metric::named(Metric::Kind(data.count(side)), data.name(2 * side + 1)));
}

} // namespace

std::optional<Explanation> explainInputs(const ProblemData &data) {
  switch (data.problem.code) {
    using enum Problem::Code;
  case UnknownKey:
    return Explanation{text("{0}: unknown key '{1}'.", data.name(0), data.name(1)),
                       text("The keys are {0}.", llvm::join(namesOfSettings(), ", "))};
  case UnknownSyntax:
    return Explanation{text("The syntax '{0}' is unknown.", data.name()),
                       "Set it to att or intel."};
  case WrongSettingType:
    return Explanation{text("The setting '{0}' has the wrong type, and is ignored.", data.name(0)),
                       text("Make it a value of type {0}.", data.name(1))};
  case NoProfile:
    return Explanation{text("No sample profile was found in {0}.", data.name()), howToGetProfile()};
  case OnlyBrokenProfile:
    return Explanation{data.cause().message + ". No other profile was found.", howToGetProfile()};
  case EmptyFile:
    return Explanation{data.name() + " is empty"};
  case NotAProfile:
    return Explanation{data.name() + " does not start like a profile or a recording"};
  case PassedOver:
    return Explanation{
        text("{0}. {1} is used in its place.", withoutStop(data.cause().whole()), data.name()),
        "Make that file again, or remove it."};
  case NoSamples:
    return Explanation{"The profile has no samples.",
                       "Record a longer run, and give llvm-profgen the binary that ran."};
  case BadSettingsFile:
    return Explanation{data.cause().whole(), "Correct the settings file."};
  case BadProfile:
    return Explanation{data.cause().whole(), text("Give a complete sample profile with {0}.",
                                                  wayToGive("--profile", "profile"))};
  case BadSources:
    return Explanation{data.cause().whole(),
                       text("Give the profiled binary with {0}, or a compile database with {1}.",
                            wayToGiveBinary(), wayToGive("-p", "compileCommandsDir"))};
  case StoreUnwritable:
    return Explanation{text("The store in {0} cannot be written: {1}. Counts may be lost at the "
                            "next edit or build.",
                            data.name(0), data.name(1)),
                       "Make room there, or set XDG_DATA_HOME to another folder."};
  case InBase:
    return Explanation{"In the base: " + data.cause().message, data.cause().fix};
  case InFile:
    return Explanation{text("{0}: {1}", data.name(), data.cause().message), data.cause().fix};
  case OtherUnit:
    return Explanation{text("{0}: its {1}, so it cannot be compared with {2}, whose {3}",
                            data.name(0), meaningOfSide(data, 0), data.name(2),
                            meaningOfSide(data, 1))};
  case OtherProgram:
    return Explanation{
        text("The base {0} is of another program: they have none of their own functions in common.",
             data.name()),
        "Choose a profile of this program as the base."};
  case OneSideLacksLines:
    return Explanation{text("{0}{1} has no lines, so only whole functions are compared, and "
                            "inlining looks like a change.",
                            data.flag() ? "The base " : "", data.name()),
                       "Record both with debug information (-g), and keep the binaries."};
  case UnknownInstructions:
    return Explanation{text("{0}: {1} of instructions that LLVM " HEATLENS_LLVM
                            " does not know, such as '{2}', were skipped.",
                            data.name(0), plural(data.count(), "measurement"), data.name(1)),
                       "Measure with the llvm-exegesis of LLVM " HEATLENS_LLVM "."};
  case LoadingCancelled:
    return Explanation{"Loading was cancelled.", data.name()};
  case LoadingCrashed:
    return Explanation{data.cause().whole(), data.name()};
  case BadInput:
    return Explanation{data.cause().whole(),
                       data.flag()
                           ? "Correct the settings file. It is read again when it is saved."
                           : "Correct it or choose another. It is read again when it changes."};
  case CountsFromBefore:
    return Explanation{"The counts shown are those from before the last change.",
                       "Mend the error above."};
  case NoComparison:
    return Explanation{"There is no comparison: " + data.cause().whole(),
                       "Choose another base to compare with."};
  case ReaggregationEnded:
    return Explanation{data.hasCause()
                           ? "The re-aggregation has ended: " + data.cause().whole()
                           : "The re-aggregation has ended, since this is another profile.",
                       "Re-aggregate this profile if you want to."};
  case UsingProfile:
    return Explanation{text("using {0} ({1})", data.name(),
                            originOf({"", Choice::Origin(data.count(0)), false, data.count(1)}))};
  case ComparingWith:
    return Explanation{"comparing with " + data.name()};
  default:
    return std::nullopt;
  }
}

} // namespace heatlens
