#pragma once

#include "lsp/client/tasks.h"
#include "lsp/workspace/code_analyses.h"
#include "lsp/workspace/folder.h"
#include "lsp/workspace/text.h"
#include "present/heat_notes.h"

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
  /// Of the file that the text was read from, if the client does not have it open.
  FileStamp stamp;
  CodeAnalyses code;

  /// Null if there is none.
  const std::shared_ptr<Folder> &folder() const { return folder_; }
  /// Computes the heat anew if the folder, or what it shows, is another.
  void attach(std::shared_ptr<Folder> folder);
  void forgetHeat();
  /// Tries again if the file could not be mapped.
  void saved();
  /// The file that its counts are of: its own, unless it was saved under another name.
  const std::string &profiledPath() const { return heat_ ? heat_->heat->file->path : path; }
  /// From now on it shows the counts of that file, if they fit better than any of its own.
  void wasSavedFrom(std::string original);

  /// The user has it on screen, so its work goes first.
  void lookedAt();

  const Tracked<HeatNotes, ProfiledLine> &heat() const { return heat_; }
  bool hasSamples() const { return heat_ && heat_->heat->sampledLines > 0; }
  /// Null where there is no heat.
  const FunctionHeat *functionAt(CurrentLine line) const;
  /// The lines that took the place of sampled ones.
  std::set<CurrentLine> staleLines() const;
  /// Those of the heat and of all analyses.
  std::vector<PlacedAnnotation>
  annotations(llvm::function_ref<bool(AnnotationKind, CurrentLine)> isWanted) const;
  /// The JSON of a command that is given at a line.
  Json argumentOf(const Command &command, CurrentLine line) const;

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
  std::string savedFrom_;
  std::optional<Snapshot> computedFrom_;
  Options options_;
  Tracked<HeatNotes, ProfiledLine> heat_;
  Priority priority_ = {Priority::Tier::Open};
  std::shared_ptr<const MappedFile> trackedFile_;
  /// Functions of the same names may still turn up elsewhere.
  bool isProvisional_ = false;
  std::optional<Problem> failure_;
  std::vector<std::shared_ptr<Waiter>> waiting_;
  Task computing_;
};

} // namespace heatlens
