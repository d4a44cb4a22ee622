#include "lsp/workspace/code_analyses.h"

#include "indexer/assembly/assembly.h"
#include "lsp/workspace/document.h"

namespace heatlens {

CodeAnalyses::CodeAnalyses(Document &document, Tasks &tasks, Client &client)
    : document_(document), client_(client),
      ports_(tasks, document.text,
             [this](const std::string &message) { ended(portsFailure_, message); }),
      evictions_(tasks, document.text, [this](const std::string &message) {
        onEvictions(document_);
        ended(evictionsFailure_, message);
      }) {}

void CodeAnalyses::restart() {
  if (const std::exception_ptr reason = obstacle()) {
    ports_.failWaiting(reason);
    evictions_.failWaiting(reason);
    return forget();
  }
  const Options &options = document_.folder()->options();
  const bool isOpen = !document_.version.is_null();
  const bool isWorthIt = isOpen && hasHotLines() && !isInside(document_.path, "/usr");
  if (ports_.isAwaited() || (options.ports && (isWorthIt || isAssembly(document_.path))))
    startPorts();
  else
    ports_.forget();
  if (evictions_.isAwaited() || (options.evictions && isWorthIt &&
                                 (isCSource(document_.path) || isCHeader(document_.path)))) {
    startEvictions();
  } else {
    evictions_.forget();
    onEvictions(document_);
  }
}

void CodeAnalyses::edited() {
  if (portsNeedCompiler_ && !ports_.isAwaited())
    ports_.stop();
  if (!evictions_.isAwaited())
    evictions_.stop();
}

void CodeAnalyses::forget() {
  ports_.forget();
  evictions_.forget();
  onEvictions(document_);
}

bool CodeAnalyses::isFirstTableComing() const {
  return !ports() && !obstacle() && (ports_.isRunning() || !document_.folder()->inputs());
}

void CodeAnalyses::withPorts(const Reply &reply, Analysis<FilePorts>::Answer answer) {
  if (const std::exception_ptr reason = obstacle())
    return reply.fail(reason);
  if (!ports_.answerWhenReady(reply, std::move(answer)))
    startPorts();
}

void CodeAnalyses::withEvictions(const Reply &reply, Analysis<FileEvictions>::Answer answer) {
  if (isAssembly(document_.path))
    throw Error("Assembly text has its registers already.");
  if (const std::exception_ptr reason = obstacle())
    return reply.fail(reason);
  if (!evictions_.answerWhenReady(reply, std::move(answer)))
    startEvictions();
}

std::vector<Problem> CodeAnalyses::problems() const {
  std::vector<Problem> all = evictions() ? evictions()->problems : std::vector<Problem>();
  for (const std::string &failure : std::set{portsFailure_, evictionsFailure_})
    if (!failure.empty())
      all.push_back(
          {Problem::Severity::Warning, failure,
           "Instruction tables and eviction hints are tried again when the file is saved."});
  return all;
}

void CodeAnalyses::startPorts() {
  const std::shared_ptr<Inputs> inputs = document_.folder()->inputs();
  const std::shared_ptr<const FileHeat> heat = document_.heat().result;
  const std::string &path = document_.path;
  if (isAssembly(path) ? !inputs : !heat)
    return;
  portsNeedCompiler_ = !isAssembly(path) && !heat->snapshot.sources->code().hasBinary();
  ports_.start(
      "Modelling " + llvm::sys::path::filename(path).str(),
      [=](const Progress &progress) {
        const auto ports = std::make_shared<FilePorts>(
            isAssembly(path)
                ? std::make_shared<FileCode>(Snapshot(), path,
                                             loadAssembly(path, *inputs, progress))
                : std::make_shared<FileCode>(heat, FileCode::Origin::BinaryIfAny, progress),
            TableOptions::from(inputs->settings(), progress));
        ports->tabulateHotCode(progress);
        return ports;
      },
      portsNeedCompiler_ ? Lane::Compiler : Lane::Quick);
}

void CodeAnalyses::startEvictions() {
  if (const std::shared_ptr<const FileHeat> heat = document_.heat().result)
    evictions_.start(
        "Allocating the registers of " + llvm::sys::path::filename(document_.path).str(),
        [heat](const Progress &progress) {
          return std::make_shared<const FileEvictions>(heat, progress);
        },
        Lane::Compiler);
}

std::exception_ptr CodeAnalyses::obstacle() const {
  const auto &folder = document_.folder();
  if (folder && !document_.path.empty() &&
      (isAssembly(document_.path) ? folder->inputs() || folder->isLoading()
                                  : document_.heat() || document_.isLoading()))
    return nullptr;
  const std::vector<Problem> problems = document_.problems();
  return std::make_exception_ptr(
      Error(problems.empty() ? "The file is in no folder of the workspace."
                             : problems.front().message + " " + problems.front().fix));
}

bool CodeAnalyses::hasHotLines() const {
  const Tracked<FileHeat> &heat = document_.heat();
  return heat && llvm::any_of(llvm::make_second_range(heat->lines), [&](const LineHeat &line) {
           return line.count >=
                  std::max<uint64_t>(1, heat->snapshot.index->info().summary.hotThreshold());
         });
}

// Both kinds of work may fail in the same compile, and each save may meet the same error.
void CodeAnalyses::ended(std::string &failure, const std::string &message) {
  if (!message.empty() && message != portsFailure_ && message != evictionsFailure_)
    client_.show(Problem::Severity::Warning, message);
  failure = message;
  client_.refresh(document_.uri);
}

} // namespace heatlens
