#pragma once

#include "lsp/workspace/document.h"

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
  /// Under the URI by which the client knows the file, and on the line as it is there now.
  Json locationJson(const SourceLine &place);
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
};

} // namespace heatlens
