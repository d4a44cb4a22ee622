#include "mcp/call_process.h"

#include "indexer/support/descriptor.h"
#include "mcp/abridge.h"
#include "mcp/tool.h"

#include <csignal>
#include <sys/prctl.h>

namespace heatlens {
namespace {

/// The way back to the server. Any thread may use it.
class CallReporter {
public:
  void send(const Json &message) {
    const std::lock_guard lock(mutex_);
    out_ << serialize(message) << '\n';
  }

  void showActivity(llvm::StringRef activity, double) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(activity_, activity) != activity)
      send({{"activity", activity_}});
  }

  // A note tells a person what is about to happen, and is old by the time of the answer.
  void tell(const Problem &problem) {
    using enum Problem::Code;
    const std::lock_guard lock(mutex_);
    const std::string sentence = explain(problem).whole();
    if (llvm::is_contained({TryPlan, TrialsPlanned, TrialEnded, RaceRepeats, RecordingRepeats},
                           problem.code))
      showActivity(sentence, 0);
    else if (!llvm::is_contained(notes_, sentence))
      notes_.push_back(sentence);
  }

  const std::vector<std::string> &notes() const { return notes_; }

private:
  std::recursive_mutex mutex_;
  llvm::raw_fd_ostream out_{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), /*shouldClose=*/false,
                            /*unbuffered=*/true};
  std::string activity_;
  std::vector<std::string> notes_;
};

void replaceStandardFile(int standard, const std::string &path, int flags) {
  const Descriptor file = Descriptor::open(path, flags);
  if (!file || ::dup2(file.get(), standard) < 0)
    fail("{0}: {1}", path, llvm::sys::StrError());
}

void enterCircumstances(const Json &arguments) {
  if (const std::string folder = arguments.value("folder", ""); !folder.empty()) {
    const std::string absolute = absolutePath(folder);
    if (::chdir(folder.c_str()) != 0)
      fail("{0}: {1}", folder, llvm::sys::StrError());
    ::setenv("PWD", absolute.c_str(), 1);
  }
  replaceStandardFile(STDIN_FILENO, arguments.value("input", "/dev/null"), O_RDONLY);
  replaceStandardFile(STDOUT_FILENO, "/dev/null", O_WRONLY);
}

Json resultOf(const Tool &tool, const Json &arguments, const Settings &flags,
              CallReporter &reporter) {
  constexpr size_t mostNotes = 5;
  ToolCall call(arguments, flags, std::bind_front(&CallReporter::showActivity, &reporter),
                std::bind_front(&CallReporter::tell, &reporter));
  Json answer = tool.answer(call);
  const llvm::ArrayRef<std::string> notes = reporter.notes();
  for (const std::string &note : notes.take_front(mostNotes))
    answer["notes"].push_back(abridged(note, 0));
  if (notes.size() > mostNotes)
    answer["notes"].push_back(text("`doctor` has {0} more.", notes.size() - mostNotes));
  std::vector<const char *> keys;
  for (const ToolField &field : tool.outputs)
    keys.push_back(field.name);
  return picked(answer, keys);
}

} // namespace

int answerToolCall(const Settings &flags) {
  // A run passes this on to its program.
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  CallReporter reporter;
  try {
    const Json request = Json::parse(readFile("/dev/stdin"));
    const Tool *tool = findTool(request.at("name").get<std::string>());
    require(tool != nullptr, "the server has checked the tool's name");
    enterCircumstances(request.at("arguments"));
    reporter.send({{"result", resultOf(*tool, request["arguments"], flags, reporter)}});
  } catch (const std::exception &error) {
    reporter.send({{"error", messageOf(error)}});
  }
  return 0;
}

} // namespace heatlens
