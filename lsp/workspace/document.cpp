#include "lsp/workspace/document.h"

#include "providers/workspace/sources.h"

namespace heatlens {

Document::Document(std::string uri, std::string path, llvm::StringRef content, EventLoop &loop,
                   Tasks &tasks, Client &client)
    : uri(std::move(uri)), path(std::move(path)), text(content), loop_(loop), tasks_(tasks),
      client_(client) {}

Document::~Document() { answerWaiting(); }

void Document::attach(std::shared_ptr<Folder> folder) {
  folder_ = std::move(folder);
  if (!folder_ || !folder_->hasProfile() || path.empty()) {
    forgetHeat();
    if (!isLoading())
      answerWaiting();
  } else if (computedFrom_ != folder_->view()) {
    computedFrom_ = folder_->view();
    computeHeat(heat_ ? Namesakes::Search : Namesakes::KnownSoFar);
  }
}

void Document::forgetHeat() {
  computing_ = {};
  computedFrom_.reset();
  failure_.reset();
  // The tracker has seen the edits, which is more than a new one could work out.
  heat_.result = nullptr;
}

void Document::saved() {
  if (computedFrom_ && (failure_ || (heat_ && heat_->file->hasErrors)))
    computeHeat(Namesakes::Search);
}

void Document::computeHeat(Namesakes namesakes) {
  const auto work = [this, snapshot = *computedFrom_, path = path, namesakes,
                     tracked = trackedFile_](const Progress &progress) {
    auto heat = std::make_shared<const FileHeat>(fileHeat(snapshot, path, namesakes, progress));
    const bool isSameText = tracked && tracked->content == heat->file->content;
    return [this, heat, namesakes,
            keys = isSameText ? std::vector<LineKey>() : keysOfLines(heat->file->content)] {
      heat_ = {heat, keys.empty() ? heat_.lines : text.track(keys)};
      trackedFile_ = heat->file;
      failure_.reset();
      isProvisional_ = namesakes == Namesakes::KnownSoFar;
      isProvisional_ ? computeHeat(Namesakes::Search) : answerWaiting();
      client_.refresh(uri);
    };
  };
  computing_ = tasks_.start("Mapping " + llvm::sys::path::filename(path).str(), work,
                            [this](const std::exception_ptr &failure) {
                              heat_.result = nullptr;
                              failure_ = {Problem::Severity::Error, messageOf(failure),
                                          "Save the file to try again."};
                              answerWaiting();
                              client_.refresh(uri);
                            });
}

bool Document::isLoading() const {
  if (heat_)
    return isProvisional_;
  return computing_.isRunning() ||
         (!path.empty() && folder_ && folder_->isLoading() && !folder_->hasProfile());
}

std::vector<Problem> Document::problems() const {
  if (heat_)
    return heat_->problems;
  if (failure_)
    return {*failure_};
  if (path.empty())
    return {{Problem::Severity::Info, "This is not a file on disk.", "Save it in the project."}};
  return folder_ ? folder_->problems() : std::vector<Problem>();
}

void Document::whenReady(const Reply &reply, std::function<void(Document &)> answer) {
  if (!isLoading())
    return answer(*this);
  const std::weak_ptr held =
      waiting_.emplace_back(std::make_shared<Waiter>(reply, std::move(answer)));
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
