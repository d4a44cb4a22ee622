#pragma once

#include "lsp/tasks.h"
#include "lsp/workspace/code_analyses.h"
#include "lsp/workspace/folder.h"
#include "lsp/workspace/text.h"
#include "providers/hotness/comparison.h"
#include "providers/hotness/file_heat.h"

namespace heatlens {

/// A source file that the client has open or asks about. Only for the main thread.
class Document {
public:
  Document(std::string uri, std::string path, EventLoop &loop, Tasks &tasks, Client &client);
  Document(const Document &) = delete;
  Document &operator=(const Document &) = delete;
  ~Document();

  const std::string uri;
  /// Empty if it is not a local file.
  const std::string path;
  Text text;
  /// Null unless the client has it open.
  Json version;
  CodeAnalyses code;

  /// Null if there is none.
  const std::shared_ptr<Folder> &folder() const { return folder_; }
  /// Computes the heat anew if the folder, or what it shows, is another.
  void attach(std::shared_ptr<Folder> folder);
  void forgetHeat();
  /// Tries again if the file could not be mapped.
  void saved();

  const Tracked<FileHeat> &heat() const { return heat_; }
  /// Against the folder's base, by the lines of the heat.
  const std::map<uint32_t, Change> &changes() const { return changes_; }
  bool isLoading() const;
  std::vector<Problem> problems() const;
  /// Runs `answer` once there is heat or a reason for none, or unless `isPatient` after a few
  /// seconds without.
  void whenReady(const Reply &reply, std::function<void(Document &)> answer,
                 bool isPatient = false);

private:
  using Waiter = std::pair<Reply, std::function<void(Document &)>>;

  void computeHeat(Namesakes namesakes);
  void heatSettled();
  void answerWaiting();

  EventLoop &loop_;
  Tasks &tasks_;
  Client &client_;
  std::shared_ptr<Folder> folder_;
  std::optional<Snapshot> computedFrom_;
  Options options_;
  Tracked<FileHeat> heat_;
  std::map<uint32_t, Change> changes_;
  std::shared_ptr<const MappedFile> trackedFile_;
  /// Functions of the same names may still turn up elsewhere.
  bool isProvisional_ = false;
  std::optional<Problem> failure_;
  std::vector<std::shared_ptr<Waiter>> waiting_;
  Task computing_;
};

} // namespace heatlens
