// The subcommands that write profiles.
#include "cli/arguments/parser.h"

namespace heatlens {
namespace {

CLI::Option *addOutput(CLI::App &command, OutputOptions &output) {
  command.add_flag("--overwrite", output.overwrite, "Let the output replace the input");
  return command.add_option("-o,--output", output.path, "The file to write, or '-'")
      ->type_name("FILE");
}

CLI::Option *addFormat(CLI::App &command, OutputOptions &output,
                       const std::vector<std::string> &names = {"text", "extbinary"}) {
  const auto set = [&output](const std::string &name) {
    output.isForGcc = name == "gcc";
    output.format = name == "text" ? OutputFormat::Text : OutputFormat::ExtBinary;
  };
  return command.add_option_function<std::string>("--format", set, "The format to write")
      ->check(CLI::IsMember(names));
}

void addConvert(Parser &parser) {
  auto &output = parser.newOptions<OutputOptions>();
  CLI::App &converting =
      parser.add("convert", "Write a profile in another format", convert, output);
  addOutput(converting, output)->required();
  addFormat(converting, output, {"text", "extbinary", "gcc"})->required();
}

void addMerge(Parser &parser) {
  auto &output = parser.newOptions<OutputOptions>();
  auto &options = parser.newOptions<MergeOptions>();
  CLI::App &merging = parser.add("merge", "Add up sample profiles", merge, options, output);
  merging.add_option("PROFILE", options.profiles, "The profiles")->required();
  merging.add_option("--weights", options.weights, "What to multiply each one's counts by (1)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->transform(wholeNumber(1))
      ->type_name("W,...");
  addOutput(merging, output)->required();
  addFormat(merging, output);
  merging.parse_complete_callback([&] {
    if (!options.weights.empty() && options.weights.size() != options.profiles.size())
      throw CLI::ValidationError("--weights", "there must be one for each profile");
  });
}

void addReaggregate(Parser &parser) {
  auto &output = parser.newOptions<OutputOptions>();
  auto &options = parser.newOptions<ReaggregateOptions>();
  CLI::App &command =
      parser.add("reaggregate", "Merge cold calling contexts into their last frames",
                 reaggregateProfile, options, output);
  ReaggregationRequest &request = options.request;
  CLI::Option *trim = command.add_flag("--trim", request.trim, "Drop what is still cold");
  const std::array byThreshold = {
      addNumber(command, "--depth", request.depth, "Frames that a cold context keeps (1)", 1),
      addNumber(command, "--threshold", request.threshold,
                "A context with a smaller total is cold (the profile's cold threshold)"),
      trim,
      command.add_flag_callback(
                 "--no-merge", [&request] { request.merge = false; }, "Only trim")
          ->needs(trim)};
  for (CLI::Option *budget : {addNumber(command, "--max-contexts", request.maxContexts,
                                        "Merge until N contexts remain", 1),
                              addNumber(command, "--max-bytes", request.maxBytes,
                                        "Merge until the file fits N bytes", 1)})
    for (CLI::Option *other : byThreshold)
      budget->excludes(other);
  command.add_flag("--dry-run", options.dryRun, "Compare depths, and write nothing");
  addOutput(command, output);
  addFormat(command, output);
  command.parse_complete_callback([&] {
    if (!options.dryRun && output.path.empty())
      throw CLI::RequiredError("--output or --dry-run");
  });
}

void addIndex(Parser &parser) {
  auto &output = parser.newOptions<OutputOptions>();
  addOutput(parser.add("index", "Index a profile, into the cache or a file", buildIndex, output),
            output);
}

} // namespace

void addFileWriting(Parser &parser) {
  parser.startGroup("Work on profile files");
  addConvert(parser);
  addMerge(parser);
  addReaggregate(parser);
  addIndex(parser);
}

} // namespace heatlens
