// The words for what is wrong with mapping a source file, and with compiling it.
#include "present/problem_data.h"

#include "indexer/source/route.h"
#include "indexer/support/version.h"

namespace heatlens {
namespace {

constexpr const char *profileAgain = "Build and profile again.";
constexpr const char *profileNewBuild = "Profile the new build.";
constexpr const char *checkOutOrBuild =
    "Check out the profiled revision, or build and profile again.";
constexpr const char *setPathMap =
    "Map the build's folder to the checkout with pathMap in .heatlens.yaml.";
constexpr const char *ignoreIfSame = "Ignore this if it does not change the code.";

/// "parse, emit, scan and 4 more".
std::string functionsOf(const ProblemData &data) {
  const uint64_t more = data.count() - std::min<uint64_t>(data.count(), data.problem.names.size());
  return llvm::join(data.problem.names, ", ") + (more ? text(" and {0:N} more", more) : "");
}

const char *fixFor(Remedy remedy) {
  switch (remedy) {
  case Remedy::RestoreDebugInfo:
    return "Put the missing file back, or build with plain -g.";
  case Remedy::AddCompileCommands:
    return "The flags are guessed. Add a compile_commands.json, or give the profiled binary.";
  case Remedy::MendCompileCommand:
    return "Make the file compile with its command, or give the profiled binary.";
  case Remedy::None:
    break;
  }
  return "";
}

} // namespace

std::optional<Explanation> explainSource(const ProblemData &data) {
  switch (data.problem.code) {
    using enum Problem::Code;
  case BinaryLacksDebugInfo:
    return Explanation{data.name() +
                           " has no debug information, so source is mapped by compiling it.",
                       "Build with -g, and give the binary before it is stripped."};
  case BinaryLacksProbes:
    return Explanation{text("The profile counts pseudo-probes and {0} has none, so source is "
                            "mapped by compiling it.",
                            data.name()),
                       "Give the binary that was built with -fpseudo-probe-for-profiling."};
  case UnitIncomplete:
    return Explanation{"Some functions may be missing. " + data.name(),
                       fixFor(Remedy(data.count()))};
  case UnitsIncomplete:
    return Explanation{text("{0} could not be read in full. The first: {1}",
                            plural(data.count(), "unit"), data.name()),
                       fixFor(Remedy(data.count(1)))};
  case NotCOrCpp:
    return Explanation{"Only C and C++ files can be mapped without a binary.",
                       "Give the profiled binary, built with debug information."};
  case FewIncludersCompiled:
    return Explanation{text("Only the {0} hottest of the {1} files that may include this one were "
                            "compiled, so counts of templates may be too low.",
                            data.count(0), data.count(1)),
                       "Give the profiled binary, which knows every instance."};
  case AmbiguousFile:
    return Explanation{text("This file is ambiguous: the binary has both {0} and {1}.",
                            data.name(0), data.name(1)),
                       setPathMap};
  case FileTakenByName:
    return Explanation{
        text("This file is taken to be {0} of the build, by its name alone.", data.name()),
        setPathMap};
  case NoCodeOfFile:
    return Explanation{data.name() + " has no code from this file.",
                       "Check that this is the profiled binary. If it was built elsewhere, set "
                       "pathMap in .heatlens.yaml."};
  case BuiltAfterEdit:
    return Explanation{
        data.name() +
            " was built after this file was edited. Counts are of the text that was profiled.",
        profileNewBuild};
  case ChangedSinceBuilt:
    return Explanation{
        text("This file has changed since {0} was built.{1}", data.name(),
             data.flag() ? " Counts inside an edited function may be on the wrong lines." : ""),
        checkOutOrBuild};
  case Reanchored:
    return Explanation{"This file has changed since it was profiled, and its old text is not at "
                       "hand. Counts were re-anchored by the columns in the debug information; a "
                       "line that changed without moving its tokens keeps its count.",
                       profileAgain};
  case EditedSinceProfiled:
    return Explanation{
        text("This file has changed since it was profiled. Counts follow their lines{0}.",
             data.flag()
                 ? text(", and those of {0} are stale", plural(data.count(), "changed line"))
                 : ""),
        profileAgain};
  case MayBeEdited:
    return Explanation{
        text("This file was saved and built after the profile was made, and some counts of {0} fit "
             "no line. If it was edited, the others may be on wrong lines.",
             functionsOf(data)),
        profileNewBuild};
  case StaleFunctions:
    return Explanation{text("The profile is stale for {0}: the source differs from what was "
                            "profiled, so the counts are on no line.",
                            functionsOf(data)),
                       "Profile the current build, with -fdebug-info-for-profiling, or check out "
                       "the profiled revision and use its flags."};
  case AmbiguousFunctions:
    return Explanation{
        text("The counts of {0} are ambiguous: several files define a function of that name, and "
             "the profile sums them. Counts that could be either's are on no line.",
             functionsOf(data)),
        "Build with -funique-internal-linkage-names and profile again."};
  case NoSamplesInFile:
    return Explanation{"The profile has no samples in this file.",
                       "If that is a surprise, run 'heatlens doctor'."};
  case NoSamplesUnderPin:
    return Explanation{"The pinned context has no samples in this file.", "Unpin it."};
  case CountsOfOriginal:
    return Explanation{text("The counts are those of {0}, of which this is a copy.", data.name()),
                       profileAgain};
  case ProbesWithoutLines:
    return Explanation{
        text("The binary has no lines for {0}. A function whose code was optimised away still has "
             "probes.",
             functionsOf(data)),
        text("To place these too, map by compiling: give a compile database, and 'none' for {0}.",
             wayToGiveBinary())};
  case NoDefinition:
    return Explanation{text("No definition was found for {0}.", functionsOf(data)),
                       data.flag(1)
                           ? "Check that this is the profiled binary, and build all of it with -g."
                           : "Give the profiled binary, or a compile database that covers them."};
  case SourcesMissing:
    return Explanation{text("{0} with samples cannot be found here. The hottest: {1}",
                            plural(data.count(), "source file"), data.name()),
                       "If they are yours and not a library's, map the build's folder to the "
                       "checkout with pathMap in .heatlens.yaml."};
  case FileChangedSinceBuilt:
    return Explanation{data.name() + " has changed since the binary was built.", checkOutOrBuild};
  case FileChangedSinceProfiled:
    return Explanation{data.name() + " has changed since it was profiled. Counts are shown by the "
                                     "text that was kept then, and the sums above are for today's.",
                       profileNewBuild};
  case OtherCode:
    return Explanation{
        text("These hints describe a different build, so they have no figures: "
             "{0}{1} compiled to other code than {2} has, which was built by {3}.",
             data.name(0), data.count() > 1 ? text(" and {0} more", data.count() - 1) : "",
             data.name(1), data.name(2)),
        "Build the current source with Clang " HEATLENS_LLVM ", with the flags of the compile "
        "database and without LTO, and profile that."};
  case NotOptimized:
    return Explanation{"The file is compiled at -O0, where variables live in memory and the greedy "
                       "allocator does not run, so there are no evictions.",
                       "Use the compile database of an optimised build."};
  case LinkTimeOptimized:
    return Explanation{"The build uses LTO, which generates its code at link time. These hints "
                       "describe the file compiled alone.",
                       "For exact hints, profile a build without -flto."};
  case OtherCompiler:
    return Explanation{text("The compile command is for {0}. These hints describe a different "
                            "build, by Clang " HEATLENS_LLVM ".",
                            data.name()),
                       "For exact hints, build with Clang " HEATLENS_LLVM "."};
  case GuessedFlags:
    return Explanation{
        "The flags are guessed (-O2), so these hints may describe a different build.",
        "Add a compile_commands.json."};
  case RefusedFlags:
    return Explanation{
        text("Clang " HEATLENS_LLVM
             " does not take '{0}' for a file compiled alone, so the code was made without.",
             llvm::join(data.problem.names, "', '")),
        ignoreIfSame};
  case UnsafeLlvmOption:
    return Explanation{
        text("The flag '-mllvm {0}' was left out, since it might read or write files.",
             data.name()),
        ignoreIfSame};
  case PluginsLeftOut:
    return Explanation{"Plugins and configuration files in the compile command were left out, so "
                       "the code may differ.",
                       "Ignore this if they do not change the code."};
  case MappingFailed:
    return Explanation{data.cause().whole(), "Save the file to try again."};
  case AnalysisFailed:
    return Explanation{
        data.cause().whole(),
        "Instruction tables and eviction hints are tried again when the file is saved."};
  case NotOnDisk:
    return Explanation{"This is not a file on disk.", "Save it in the project."};
  case NoLineHere:
    return Explanation{"no sample is on a line of source that is here; 'heatlens doctor' says why"};
  case SeveralCopies:
    return Explanation{text("{0}{1} have a copy of this code, and this is the hottest{2}",
                            data.flag(1) ? "" : "at least ", plural(data.count(), "function"),
                            data.flag(1) ? "" : " of those in the hottest files")};
  default:
    return std::nullopt;
  }
}

} // namespace heatlens
