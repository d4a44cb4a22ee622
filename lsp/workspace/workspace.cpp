#include "lsp/workspace/workspace.h"

#include "indexer/support/own_code.h"
#include "lsp/client/protocol.h"

namespace heatlens {

using namespace std::chrono_literals;

Workspace::Workspace(EventLoop &loop, Rpc &rpc, Client &client, Tasks &tasks, Settings flags)
    : loop_(loop), rpc_(rpc), client_(client), tasks_(tasks), initial_{std::move(flags)} {
  tasks.onDamagedCache = [this] { reload(); };
  rpc.onNotification("textDocument/didOpen", [this](const Json &params) {
    const Json &item = params.at("textDocument");
    noticeSaveAs(add(item.at("uri"), pathOfUri(item.at("uri")),
                     item.at("text").get_ref<const std::string &>(),
                     valueOr<int64_t>(item, "version", 0)));
  });
  rpc.onNotification("textDocument/didChange",
                     [this](const Json &params) { changeDocument(params); });
  rpc.onNotification("textDocument/didSave", [this](const Json &params) {
    Document *saved = find(params.at("textDocument").at("uri"));
    if (!saved)
      return;
    saved->saved();
    noticeSaveAs(*saved);
    for (const auto &[uri, other] : documents_)
      if (isCHeader(saved->path) && other.get() != saved)
        other->code.restart();
  });
  rpc.onNotification("textDocument/didClose", [this](const Json &params) {
    closeDocument(params.at("textDocument").at("uri"));
  });
  rpc.onNotification("workspace/didRenameFiles",
                     [this](const Json &params) { renameFiles(params.at("files")); });
  rpc.onNotification("workspace/didChangeWorkspaceFolders",
                     [this](const Json &params) { changeFolders(params.at("event")); });
  rpc.onNotification("workspace/didChangeConfiguration", [this](const Json &params) {
    const Json settings = valueOr(params, "settings", Json());
    pushed_ = valueOr(settings, "heatlens", settings);
    if (client_.supports("/workspace/configuration"))
      return requestConfiguration();
    for (const auto &folder : folders_)
      configure(*folder, nullptr);
  });
}

void Workspace::initialize(const Json &params) {
  initial_ = initial_.overriddenBy(valueOr(params, "initializationOptions", Json()));
  std::vector<std::string> uris;
  for (const Json &folder : valueOr(params, "workspaceFolders", Json::array()))
    uris.push_back(folder.at("uri"));
  if (const auto root = valueOr<std::string>(params, "rootUri", ""); uris.empty())
    uris.push_back(root);
  for (const std::string &uri : uris)
    if (const std::string root = pathOfUri(uri); !root.empty())
      addFolder(uri, root);
  hasOwnFolders_ = folders_.empty();
  poll();
}

void Workspace::addFolder(const std::string &uri, const std::string &root) {
  const std::weak_ptr added = folders_.emplace_back(std::make_shared<Folder>(
      uri, root, tasks_, client_,
      [this](Folder &folder, Folder::Change change) { folderChanged(folder, change); }));
  // The settings may name another profile, so they are worth a short wait.
  loop_.after(client_.supports("/workspace/configuration") ? 1000ms : 0ms, [this, added] {
    if (const auto folder = added.lock(); folder && !folder->isConfigured())
      configure(*folder, nullptr);
  });
}

void Workspace::requestConfiguration() {
  if (!client_.supports("/workspace/configuration"))
    return;
  for (const auto &asked : folders_)
    rpc_.request("workspace/configuration",
                 {{"items", Json::array({{{"scopeUri", asked->uri}, {"section", "heatlens"}}})}},
                 [this, held = std::weak_ptr(asked)](const Json &result) {
                   if (const auto folder = held.lock())
                     configure(*folder, result.is_array() && !result.empty() ? result[0] : Json());
                 });
}

void Workspace::configure(Folder &folder, const Json &settings) {
  folder.configure(initial_.overriddenBy(settings.empty() ? pushed_ : settings));
}

void Workspace::reload() {
  for (const auto &folder : folders_)
    folder->load();
}

void Workspace::changeFolders(const Json &event) {
  for (const Json &removed : valueOr(event, "removed", Json::array())) {
    const std::string root = pathOfUri(removed.at("uri"));
    std::erase_if(folders_, [&](const auto &folder) { return folder->root == root; });
  }
  for (const Json &added : valueOr(event, "added", Json::array())) {
    const std::string root = pathOfUri(added.at("uri"));
    if (!root.empty() && llvm::none_of(folders_, [&](auto &known) { return known->root == root; }))
      addFolder(added.at("uri"), root);
  }
  hasOwnFolders_ |= folders_.empty();
  requestConfiguration();
  for (const auto &[uri, document] : documents_)
    document->attach(folderOf(document->path));
  rpc_.notify("heatlens/status", status());
  client_.refresh();
}

void Workspace::folderChanged(Folder &folder, Folder::Change change) {
  rpc_.notify("heatlens/status", status());
  if (change == Folder::Change::Status)
    return;
  for (const auto &[uri, document] : documents_) {
    if (change == Folder::Change::View && document->folder().get() == &folder)
      document->forgetHeat();
    document->attach(folderOf(document->path));
  }
  client_.refresh();
}

// A library's header lies in no folder, and a subfolder may have no profile of its own.
std::shared_ptr<Folder> Workspace::folderOf(const std::string &path) const {
  const auto best = std::ranges::max_element(folders_, {}, [&](const auto &folder) {
    const bool holdsPath = isInside(path, folder->root);
    return std::tuple(holdsPath, folder->hasProfile(), folder->isLoading() && !folder->hasProfile(),
                      holdsPath ? folder->root.size() : 0);
  });
  return best == folders_.end() ? nullptr : *best;
}

Folder &Workspace::folderIn(const Json &params) {
  const auto uri = valueOr<std::string>(params, "folder", "");
  const std::string root = pathOfUri(uri);
  if (const std::string current = canonicalPath("."); folders_.empty() && uri.empty())
    addFolder(uriOfPath(current), current);
  const auto folder = folderOf(root);
  if (!folder || (!uri.empty() && !isInside(root, folder->root)))
    throw RpcError(ErrorCode::InvalidParams, text("{0} is not a folder of the workspace", uri));
  for (const auto &exact : folders_)
    if (exact->root == root)
      return *exact;
  return *folder;
}

Document *Workspace::find(const std::string &uri) {
  if (const auto known = documents_.find(uri); known != documents_.end())
    return known->second.get();
  const std::string path = pathOfUri(uri);
  for (const auto &[spelling, document] : documents_)
    if (!path.empty() && document->path == path)
      return document.get();
  return nullptr;
}

void Workspace::withDocument(const Json &params, const Reply &reply,
                             std::function<void(Document &)> answer) {
  const std::string uri =
      params.contains("uri") ? params["uri"] : params.at("textDocument").at("uri");
  if (Document *known = find(uri);
      known && (!known->version.is_null() || known->stamp == FileStamp::of(known->path)))
    return answer(*known);

  tasks_.startFor(reply, "", [this, uri, answer = std::move(answer)](const Progress &) {
    const std::string path = pathOfUri(uri);
    const FileStamp stamp = FileStamp::of(path);
    if (stamp.size > mostMessageBytes)
      fail("{0}: larger than the limit of {1:N} bytes", path, mostMessageBytes);
    return [=, this, content = path.empty() ? "" : readFile(path)] {
      constexpr int mostUnopened = 8;
      const auto isUnopened = [](const auto &entry) {
        return entry.second->version.is_null() && !entry.second->isLoading();
      };
      Document *document = find(uri);
      if (!document) {
        if (llvm::count_if(documents_, isUnopened) >= mostUnopened)
          documents_.erase(llvm::find_if(documents_, isUnopened));
        document = &add(uri, path, content, nullptr);
      } else if (document->version.is_null() && document->stamp != stamp) {
        document->text.assign(content);
        document->saved();
      }
      document->stamp = stamp;
      answer(*document);
    };
  });
}

Document &Workspace::add(const std::string &uri, std::string path, llvm::StringRef content,
                         Json version) {
  const auto holdsPath = [&](const auto &folder) { return isInside(path, folder->root); };
  if (hasOwnFolders_ && !path.empty() && llvm::none_of(folders_, holdsPath) &&
      (folders_.empty() || !isSystemFile(path))) {
    const std::string root = rootFor(path, canonicalPath("."), initial_.inputs);
    if (llvm::none_of(folders_, [&](const auto &folder) { return folder->root == root; })) {
      addFolder(uriOfPath(root), root);
      requestConfiguration();
    }
  }
  auto &document = documents_[uri] =
      std::make_unique<Document>(uri, std::move(path), loop_, tasks_, client_);
  document->version = std::move(version);
  document->code.onChange = std::ref(onCodeNotes);
  // First, so that the file is being mapped while its text is split.
  document->attach(folderOf(document->path));
  document->text.assign(content);
  return *document;
}

void Workspace::changeDocument(const Json &params) {
  const Json &item = params.at("textDocument");
  const auto known = documents_.find(item.at("uri"));
  if (known == documents_.end())
    throw Error("the document is not open");
  known->second->code.edited();
  known->second->version = valueOr<int64_t>(item, "version", 0);
  for (const Json &change : params.at("contentChanges"))
    known->second->text.apply(change, client_.encoding());
  // The diagnostics of an edited function go.
  onCodeNotes(*known->second);
}

void Workspace::renameFiles(const Json &files) {
  for (const Json &file : files) {
    const PathMap::Rename rename = {pathOfUri(file.at("oldUri")), pathOfUri(file.at("newUri"))};
    const std::shared_ptr<Folder> folder = folderOf(rename.from);
    if (!folder || rename.from.empty() || rename.to.empty())
      continue;
    folder->renamed(rename);
  }
}

void Workspace::closeDocument(const std::string &uri) {
  const auto closed = documents_.extract(uri);
  if (!closed)
    return;
  Document &document = *closed.mapped();
  if (document.hasSamples())
    lastClosedWithHeat_ = {document.profiledPath(), document.text.keys()};
  document.code.forget();
}

void Workspace::noticeSaveAs(Document &document) {
  // An older twin is rather a part of the build, with counts of its own or none.
  const std::chrono::nanoseconds written(FileStamp::of(document.path).modifiedNanoseconds);
  if (document.hasSamples() || std::chrono::system_clock::now().time_since_epoch() - written > 10s)
    return;
  const std::vector<LineKey> &keys = document.text.keys();
  std::string original = lastClosedWithHeat_.second == keys ? lastClosedWithHeat_.first : "";
  for (const auto &[uri, other] : documents_)
    if (other->hasSamples() && other->text.keys() == keys)
      original = other->profiledPath();
  if (!original.empty() && original != document.path && folderOf(original) == document.folder())
    document.wasSavedFrom(original);
}

std::shared_ptr<CurrentLines> Workspace::currentLines() const {
  CurrentLines::Texts open;
  for (const auto &[uri, document] : documents_)
    if (!document->version.is_null())
      open[document->path] = document->text.keys();
  return std::make_shared<CurrentLines>(std::move(open));
}

Json Workspace::locationJson(const FollowedLine &place) {
  // An open document's tracker has seen each edit, and its marks are drawn by that.
  for (const auto &[uri, document] : documents_)
    if (const auto &heat = document->heat();
        document->path == place.path && !document->version.is_null())
      return {{"uri", uri},
              {"range", rangeJson(heat ? heat.lines.placeOf(place.profiled) : place.current)}};
  const auto folder = folderOf(place.path);
  return {{"uri", folder ? folder->uris().of(place.path) : uriOfPath(place.path)},
          {"range", rangeJson(place.current)}};
}

Json Workspace::status() const {
  Json folders = Json::array();
  for (const auto &folder : folders_)
    folders.push_back(folder->status());
  return {{"folders", std::move(folders)}};
}

// Clients watch only the workspace, if they watch at all, and profiles often lie outside it.
void Workspace::poll() {
  for (const auto &folder : folders_)
    folder->poll();
  loop_.after(300ms, [this] { poll(); });
}

} // namespace heatlens
