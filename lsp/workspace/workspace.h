#pragma once

#include "lsp/workspace/document.h"
#include "queries/calls.h"

namespace heatlens {

/// Keeps the folders and documents in step with the client. Only for the main thread.
class Workspace {
public:
  Workspace(EventLoop &loop, Rpc &rpc, Client &client, Tasks &tasks, Settings flags);

  /// Takes the parameters of `initialize`.
  void initialize(const Json &params);
  /// Asks the client for its settings.
  void requestConfiguration();
  const Options &initialOptions() const { return initial_; }
  void reload();

  /// Runs `answer` with the document that `params` name. One that is not open is first read from
  /// disk, in the background.
  void withDocument(const Json &params, const Reply &reply, std::function<void(Document &)> answer);
  /// The one that the member `folder` names, or else the first with a profile.
  Folder &folderIn(const Json &params);
  /// Knows the unsaved edits until now. For one piece of work in the background.
  std::shared_ptr<CurrentLines> currentLines() const;
  /// Under the URI by which the client knows the file, and on the line as it is there now.
  Json locationJson(const FollowedLine &place);
  Json status() const;

  std::function<void(const Document &)> onCodeNotes;

private:
  void addFolder(const std::string &uri, const std::string &root);
  void configure(Folder &folder, const Json &settings);
  void changeFolders(const Json &event);
  void folderChanged(Folder &folder, Folder::Change change);
  std::shared_ptr<Folder> folderOf(const std::string &path) const;
  Document &add(const std::string &uri, std::string path, llvm::StringRef content, Json version);
  /// Null if it is neither open nor read.
  Document *find(const std::string &uri);
  void changeDocument(const Json &params);
  void renameFiles(const Json &files);
  void closeDocument(const std::string &uri);
  /// LSP has no message for Save As. It shows as a new file with the text of one that has heat.
  void noticeSaveAs(Document &document);
  void poll();

  EventLoop &loop_;
  Rpc &rpc_;
  Client &client_;
  Tasks &tasks_;
  Options initial_;
  /// The last settings that the client sent unasked.
  Json pushed_;
  /// Without folders from the client, each file brings its project's.
  bool hasOwnFolders_ = false;
  std::vector<std::shared_ptr<Folder>> folders_;
  std::map<std::string, std::unique_ptr<Document>> documents_;
  /// An editor may close the old name before it opens the new one.
  std::pair<std::string, std::vector<LineKey>> lastClosedWithHeat_;
};

} // namespace heatlens
