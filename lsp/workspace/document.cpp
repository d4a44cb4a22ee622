#include "lsp/workspace/document.h"

#include "indexer/assembly/assembly.h"
#include "providers/workspace/sources.h"

namespace heatlens {

Document::Document(std::string uri, std::string path, EventLoop &loop, Tasks &tasks, Client &client)
    : uri(std::move(uri)), path(std::move(path)), code(*this, tasks, client), loop_(loop),
      tasks_(tasks), client_(client) {}

Document::~Document() { answerWaiting(); }

void Document::attach(std::shared_ptr<Folder> folder) {
  folder_ = std::move(folder);
  if (!folder_ || !folder_->hasProfile() || path.empty() || isAssembly(path)) {
    forgetHeat();
    code.restart();
    if (!isLoading())
      answerWaiting();
  } else if (computedFrom_ != folder_->view()) {
    computedFrom_ = folder_->view();
    computeHeat(heat_ ? Namesakes::Search : Namesakes::KnownSoFar);
  } else if (options_ != folder_->options() && !computing_.isRunning()) {
    code.restart();
  }
  if (folder_)
    options_ = folder_->options();
}

void Document::forgetHeat() {
  computing_ = {};
  code.forget();
  computedFrom_.reset();
  failure_.reset();
  // The tracker has seen the edits, which is more than a new one could work out.
  heat_.result = nullptr;
}

void Document::saved() {
  if (computedFrom_ && (failure_ || (heat_ && heat_->file->hasErrors)))
    computeHeat(Namesakes::Search);
  else
    code.restart();
}

void Document::computeHeat(Namesakes namesakes) {
  const auto work = [this, snapshot = *computedFrom_, path = path, namesakes,
                     base = folder_->base(), tracked = trackedFile_](const Progress &progress) {
    auto heat = std::make_shared<const FileHeat>(fileHeat(snapshot, path, namesakes, progress));
    const bool isSameText = tracked && tracked->content == heat->file->content;
    const bool compares = base.index && snapshot.pin.steps.empty();
    return [this, heat, namesakes,
            changes = compares ? compareLines(base, *heat, progress) : std::map<uint32_t, Change>(),
            keys = isSameText ? std::vector<LineKey>() : keysOfLines(heat->file->content)] {
      heat_ = {heat, keys.empty() ? heat_.lines : text.track(keys)};
      changes_ = changes;
      trackedFile_ = heat->file;
      failure_.reset();
      isProvisional_ = namesakes == Namesakes::KnownSoFar;
      isProvisional_ ? computeHeat(Namesakes::Search) : heatSettled();
      client_.refresh(uri);
    };
  };
  computing_ = tasks_.start("Mapping " + llvm::sys::path::filename(path).str(), work,
                            [this](const std::exception_ptr &failure) {
                              heat_.result = nullptr;
                              failure_ = {Problem::Severity::Error, messageOf(failure),
                                          "Save the file to try again."};
                              heatSettled();
                              client_.refresh(uri);
                            });
}

void Document::heatSettled() {
  answerWaiting();
  code.restart();
}

bool Document::isLoading() const {
  if (isAssembly(path))
    return false;
  if (heat_)
    return isProvisional_;
  return computing_.isRunning() ||
         (!path.empty() && folder_ && folder_->isLoading() && !folder_->hasProfile());
}

std::vector<Problem> Document::problems() const {
  if (std::vector<Problem> all = code.problems();
      heat_ || (isAssembly(path) && folder_ && folder_->inputs())) {
    if (heat_)
      all.insert(all.begin(), heat_->problems.begin(), heat_->problems.end());
    return all;
  }
  if (failure_)
    return {*failure_};
  if (path.empty())
    return {{Problem::Severity::Info, "This is not a file on disk.", "Save it in the project."}};
  return folder_ ? folder_->problems() : std::vector<Problem>();
}

void Document::whenReady(const Reply &reply, std::function<void(Document &)> answer,
                         bool isPatient) {
  if (isAssembly(path) && code.isFirstTableComing())
    return code.withPorts(reply, [this, answer](const Tracked<FilePorts> &) { answer(*this); });
  if (!isLoading())
    return answer(*this);
  const std::weak_ptr held =
      waiting_.emplace_back(std::make_shared<Waiter>(reply, std::move(answer)));
  if (isPatient)
    return;
  // Editors wait for all servers, so a longer wait would hold up clangd's answer too.
  loop_.after(std::chrono::seconds(3), [this, held] {
    if (const auto waiter = held.lock()) {
      std::erase(waiting_, waiter);
      waiter->first.guard([&] { waiter->second(*this); });
    }
  });
}

void Document::answerWaiting() {
  for (const auto &waiter : std::exchange(waiting_, {}))
    waiter->first.guard([&] { waiter->second(*this); });
}

} // namespace heatlens
