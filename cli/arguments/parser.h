#pragma once

#include "cli/arguments/arguments.h"

#include <CLI/CLI.hpp>

namespace heatlens {

/// What each subcommand declares itself to.
class Parser {
public:
  Parser();

  /// The help lists the subcommands that follow under this title.
  void startGroup(const char *title) { group_ = title; }
  /// They last as long as the parser.
  template <typename Options> Options &newOptions() {
    return *static_cast<Options *>(options_.emplace_back(std::make_shared<Options>()).get());
  }
  Settings &settings() { return arguments_.common.settings; }

  /// `run` gets a copy of the options, since it outlives the parser.
  template <typename Run, typename... Options>
  CLI::App &add(const char *name, const char *description, Run run, const Options &...options) {
    return *addSubcommand(name, description).final_callback([this, run, &options...] {
      arguments_.command = [run, options...](Session &session) {
        if constexpr (std::is_void_v<decltype(run(session, options...))>)
          return run(session, options...), true;
        else
          return run(session, options...);
      };
    });
  }
  /// For a subcommand that is about a source file. `find` gives that, or "" if it was not chosen.
  void setFile(std::function<std::string()> find) { fileFinders_.push_back(std::move(find)); }

  std::variant<Arguments, int> parse(int count, char **words);

private:
  CLI::App &addSubcommand(const char *name, const char *description);
  void addCommonOptions(CLI::App &command);
  void addServerOptions();
  void addSettingUp();

  CLI::App app_;
  Arguments arguments_;
  const char *group_ = "";
  std::vector<std::shared_ptr<void>> options_;
  std::vector<std::function<std::string()>> fileFinders_;
};

void addImproving(Parser &parser);
void addLocating(Parser &parser);
void addExplaining(Parser &parser);
void addTuning(Parser &parser);
void addFileWriting(Parser &parser);

/// CLI11 would take "-1" for the largest unsigned number, and "010" for 8.
CLI::Validator wholeNumber(uint64_t least = 0);

template <typename Number>
CLI::Option *addNumber(CLI::App &command, const char *name, Number &value, const char *description,
                       uint64_t least = 0) {
  return command.add_option(name, value, description)
      ->transform(wholeNumber(least))
      ->type_name("N");
}

void addBase(CLI::App &command, Settings &settings);

} // namespace heatlens
