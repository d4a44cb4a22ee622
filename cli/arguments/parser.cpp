#include "cli/arguments/parser.h"

#include "cli/version.h"

namespace heatlens {

CLI::Validator wholeNumber(uint64_t least) {
  const auto check = [least](std::string &word) {
    uint64_t value = 0;
    if (llvm::StringRef(word).getAsInteger(10, value) || value < least)
      return text("'{0}' is not a whole number of at least {1}", word, least);
    word = std::to_string(value);
    return std::string();
  };
  return {check, ""};
}

void addBase(CLI::App &command, Settings &settings) {
  command.add_option("--base", settings.base, "The earlier profile (the one that record kept)")
      ->type_name("FILE");
  command.add_option("--base-binary", settings.baseBinary, "The program that it is of")
      ->type_name("FILE");
}

Parser::Parser()
    : app_("Finds what makes a program slow, line by line, and proves what makes it faster.",
           "heatlens") {
  app_.set_version_flag("--version", versionLine());
  app_.require_subcommand(0, 1);
  app_.footer("Start with 'heatlens record -- PROGRAM'. With no subcommand, heatlens is the "
              "language server.");
  addCommonOptions(app_);
  addServerOptions();
  addImproving(*this);
  addLocating(*this);
  addExplaining(*this);
  addTuning(*this);
  addFileWriting(*this);
  addSettingUp();
}

std::variant<Arguments, int> Parser::parse(int count, char **words) {
  constexpr int usageError = 2;
  try {
    app_.parse(count, words);
  } catch (const CLI::ParseError &error) {
    return app_.exit(error) == 0 ? 0 : usageError;
  }
  for (const auto &find : fileFinders_)
    arguments_.file += find();
  return arguments_;
}

CLI::App &Parser::addSubcommand(const char *name, const char *description) {
  CLI::App &command = *app_.add_subcommand(name, description)->group(group_)->footer("");
  addCommonOptions(command);
  return command;
}

void Parser::addCommonOptions(CLI::App &command) {
  CommonOptions &common = arguments_.common;
  command
      .add_option("--profile", common.settings.profile,
                  "A sample profile, a recording, or an index of one")
      ->type_name("FILE");
  command.add_option("--binary", common.settings.binary, "The profiled program, or 'none'")
      ->type_name("FILE");
  command
      .add_option("-p,--compile-commands-dir", common.settings.compileCommandsDir,
                  "The folder that holds compile_commands.json")
      ->type_name("DIR");
  command.add_option("--event", common.settings.event, "The event of a recording to show")
      ->type_name("NAME");
  command.add_option("--process", common.settings.process, "Only this process of a recording")
      ->type_name("PID|NAME");
  command.add_option("--thread", common.settings.thread, "Only this thread of a recording")
      ->type_name("TID|NAME");
  command.add_option("--from", common.settings.from, "Only a recording's part from this time")
      ->type_name("SECONDS");
  command.add_option("--to", common.settings.to, "Only a recording's part up to this time")
      ->type_name("SECONDS");
  command.add_flag("--json", common.json, "Print the result as JSON");
  command.add_option("--color", common.colour, "When to use colours")
      ->check(CLI::IsMember({"auto", "always", "never"}));
  const auto setLevel = [&common](const std::string &name) {
    common.logLevel = name == "debug"  ? LogLevel::Debug
                      : name == "info" ? LogLevel::Info
                                       : LogLevel::Off;
  };
  command
      .add_option_function<std::string>("--log-level", setLevel,
                                        "Log each job, its command and its time")
      ->check(CLI::IsMember({"off", "info", "debug"}));
}

void Parser::addServerOptions() {
  ServerOptions &endpoint = arguments_.server;
  CLI::Option *stdio =
      app_.add_flag("--stdio")->description("Serve on standard input and output (default)");
  CLI::Option *pipe = app_.add_option("--pipe", endpoint.pipe, "Connect to this Unix socket")
                          ->type_name("PATH")
                          ->excludes(stdio);
  app_.add_option("--socket,--port", endpoint.port, "Connect to this TCP port on the loopback")
      ->check(CLI::Range(1, 65535))
      ->excludes(stdio, pipe);
  app_.add_option("--clientProcessId", endpoint.clientProcess, "End when this process does");
}

void Parser::addSettingUp() {
  startGroup("Set up and maintain");
  add("doctor", "Say what was found, where all counts went, and how to fix problems", doctor);
  auto &cleaning = newOptions<CleanOptions>();
  add("clean", "Delete what the store keeps for recordings that are gone", clean, cleaning)
      .add_flag("--all", cleaning.all, "Empty the store");
  addSubcommand("mcp", "Serve coding agents over the Model Context Protocol")
      .final_callback([this] { arguments_.server.isForAgents = true; })
      ->add_flag(ServerOptions::toolCallFlag, arguments_.server.answersOneCall)
      ->group("");
}

std::variant<Arguments, int> parseArguments(int count, char **words) {
  return Parser().parse(count, words);
}

} // namespace heatlens
