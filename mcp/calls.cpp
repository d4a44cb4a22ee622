#include "mcp/calls.h"

#include "indexer/support/descriptor.h"
#include "indexer/support/output_file.h"

#include <csignal>
#include <spawn.h>
#include <sys/wait.h>

namespace heatlens {
namespace {

using namespace std::chrono_literals;

Json textResult(const std::string &content, bool isError) {
  return {{"content", Json::array({{{"type", "text"}, {"text", content}}})}, {"isError", isError}};
}

/// It gets a process group of its own, so that one signal reaches a whole build.
pid_t spawnInGroup(std::vector<std::string> command, int input, int output) {
  std::vector<char *> words;
  for (std::string &word : command)
    words.push_back(word.data());
  words.push_back(nullptr);
  posix_spawn_file_actions_t files;
  ::posix_spawn_file_actions_init(&files);
  ::posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
  ::posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  // The server ignores this signal, and the user's program must not inherit that.
  sigset_t restored;
  ::sigemptyset(&restored);
  ::sigaddset(&restored, SIGPIPE);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &restored);
  // A session, and not only a group: the terminal would stop a group that writes to it.
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  pid_t process = 0;
  const int error =
      ::posix_spawn(&process, "/proc/self/exe", &files, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    fail("cannot start a process: {0}", llvm::sys::StrError(error));
  return process;
}

} // namespace

struct ToolCalls::Call {
  Json request;
  Json progressToken;
  Reply reply;
  std::function<void(Json)> answer;
  /// 0 unless it is running.
  pid_t process = 0;
  Descriptor reports;
  /// All that the process has reported. A later message overwrites the keys of an earlier one.
  Json reported = {{"activity", "Waiting for an earlier call that runs a program"}};
  unsigned seconds = 0;
};

void ToolCalls::start(const Tool &tool, const Json &arguments, Json progressToken,
                      const Reply &reply, std::function<void(Json)> answer) {
  try {
    tool.check(arguments);
  } catch (const Error &error) {
    return answer(textResult(error.what(), /*isError=*/true));
  }
  const auto call = std::make_shared<Call>(Json{{"name", tool.name}, {"arguments", arguments}},
                                           std::move(progressToken), reply, std::move(answer));
  reply.onCancel([this, call] { cancel(call); });
  if (tool.runsCommands)
    queue_.push_back(call);
  if (!tool.runsCommands || queue_.size() == 1)
    launch(call);
  reportProgress(call);
}

void ToolCalls::launch(const CallPointer &call) {
  call->reported["activity"] = "Running " + call->request["name"].get<std::string>();
  try {
    OutputFile request = OutputFile::inMemory();
    request.append(serialize(call->request));
    Pipe reports = Pipe::open();
    call->process = spawnInGroup(command_, request.descriptor(), reports.writing.get());
    call->reports = std::move(reports.reading);
    loop_.inBackground([this, call] { follow(call, call->reports.get()); });
  } catch (const Error &error) {
    call->answer(textResult(error.what(), /*isError=*/true));
    leaveQueue(call);
  }
}

// This alone runs in the background. The pipe ends when the process does.
void ToolCalls::follow(const CallPointer &call, int reports) {
  const auto take = [&](llvm::StringRef line) {
    if (const Json report = Json::parse(line, nullptr, /*allow_exceptions=*/false);
        report.is_object())
      loop_.post([call, report] { call->reported.update(report); });
  };
  LineSplitter lines;
  std::array<char, 4096> bytes = {};
  ssize_t size = 0;
  while ((size = llvm::sys::RetryAfterSignal(-1, ::read, reports, bytes.data(), bytes.size())) > 0)
    lines.feed({bytes.data(), size_t(size)}, take, [](llvm::StringRef) {});
  loop_.post([this, call] { finish(call); });
}

// Clients give up on a silent call after a minute, so this comes even if nothing has changed.
void ToolCalls::reportProgress(const CallPointer &call) {
  if (call->progressToken.is_null() || !call->reply.isPending())
    return;
  rpc_.notify("notifications/progress", {{"progressToken", call->progressToken},
                                         {"progress", call->seconds++},
                                         {"message", call->reported["activity"]}});
  loop_.after(1s, [this, call] { reportProgress(call); });
}

void ToolCalls::cancel(const CallPointer &call) {
  // A program may take its time to save, and is never killed. It must not block all later calls.
  constexpr auto timeToEnd = 10s;
  if (call->process == 0)
    return leaveQueue(call);
  ::kill(-call->process, SIGTERM);
  loop_.after(timeToEnd, [this, call] { leaveQueue(call); });
}

void ToolCalls::finish(const CallPointer &call) {
  int status = 0;
  llvm::sys::RetryAfterSignal(-1, ::waitpid, std::exchange(call->process, 0), &status, 0);
  call->reports.close();
  if (const auto found = call->reported.find("result"); found != call->reported.end()) {
    Json result = textResult(serialize(*found), /*isError=*/false);
    result["structuredContent"] = *found;
    call->answer(std::move(result));
  } else {
    const std::string ending = WIFSIGNALED(status) ? ::strsignal(WTERMSIG(status)) : "see its log";
    call->answer(textResult(call->reported.value("error", "heatlens gave no answer: " + ending),
                            /*isError=*/true));
  }
  leaveQueue(call);
}

void ToolCalls::leaveQueue(const CallPointer &call) {
  const bool wasRunning = !queue_.empty() && queue_.front() == call;
  queue_.remove(call);
  if (wasRunning && !queue_.empty())
    launch(CallPointer(queue_.front()));
}

} // namespace heatlens
