#pragma once

#include "cli/session.h"
#include "providers/contexts/reaggregation.h"

/// The subcommands. Each throws Error for bad input. docs/cli.md describes them.
namespace heatlens {

struct AnnotateOptions {
  std::string file;
  bool all = false;
  unsigned context = 2;
  size_t functions = 0; ///< Only this many of the hottest, if not 0.
};
void annotate(Session &session, const AnnotateOptions &options);

struct TopOptions {
  size_t limit = 20;
  std::string sort = "total";
};
void top(Session &session, const TopOptions &options);

struct FunctionOptions {
  std::string name;
  std::optional<size_t> limit;
};
void showFunction(Session &session, const FunctionOptions &options);

/// Returns false if it found an error.
bool doctor(Session &session);

struct OutputOptions {
  std::string path;
  std::optional<OutputFormat> format;
  bool overwrite = false;
};
void buildIndex(Session &session, const OutputOptions &output);
void convert(Session &session, const OutputOptions &output);
/// Warns of what the format cannot hold, and returns that.
std::vector<std::string> save(Session &session, const ProfileIndex &index,
                              const OutputOptions &output);

struct ReaggregateOptions {
  ReaggregationRequest request;
  bool dryRun = false;
};
void reaggregateProfile(Session &session, const ReaggregateOptions &options,
                        const OutputOptions &output);

} // namespace heatlens
