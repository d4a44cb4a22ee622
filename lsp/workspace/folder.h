#pragma once

#include "indexer/support/files.h"
#include "lsp/client/protocol.h"
#include "lsp/client/tasks.h"
#include "lsp/workspace/options.h"
#include "queries/loading.h"

namespace heatlens {

/// A workspace folder and its profile. It goes on answering from the old profile while a new one
/// loads. Only for the main thread.
class Folder {
public:
  enum class Change {
    Status,
    /// What was computed before may be shown until it is replaced.
    Inputs,
    /// The user asked for other counts, so the old ones must go at once.
    View
  };
  Folder(std::string uri, std::string root, Tasks &tasks, Client &client,
         std::function<void(Folder &, Change)> onChange);
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;
  ~Folder();

  const std::string uri;
  const std::string root;

  FolderUris uris() const { return {root, uri}; }
  const Options &options() const { return options_; }
  /// The first call starts loading.
  void configure(Options options);
  /// Takes the argument of heatlens.setOptions.
  void override(const Json &settings);
  bool isConfigured() const { return isConfigured_; }
  /// With `keepsProfile`, a profile that was found stays the choice.
  void load(bool keepsProfile = false);
  /// Loads again if an input has changed and has then stayed the same for one call.
  void poll();

  bool isLoading() const { return !isConfigured_ || loading_.isRunning(); }
  bool hasProfile() const { return bool(view_.index); }
  /// Null if the settings could not be read.
  const std::shared_ptr<Inputs> &inputs() const { return loaded_.inputs; }
  /// With the pin and the re-aggregation. Throws, with the reason, if there is no profile.
  const Snapshot &view() const;
  const IndexPointer &profileOnDisk() const;
  /// Null unless two profiles are compared, as a whole.
  std::shared_ptr<const Comparison> comparison() const {
    return view_.pin.steps.empty() ? loaded_.comparison : nullptr;
  }
  /// Runs `answer` now, or once the first profile has loaded or failed to.
  void whenLoaded(const Reply &reply, std::function<void(Folder &)> answer);

  /// The counts of a file or folder go with it to its new name.
  void renamed(const PathMap::Rename &rename);

  /// Takes the argument of heatlens.pinContext, or null to unpin.
  void pin(const Json &argument);
  /// Shows a re-aggregation of profileOnDisk(), or without one that profile itself.
  void showReaggregated(std::optional<Reaggregated> merged);

  std::vector<Problem> problems() const;
  Json status() const;

private:
  void adopt(LoadedFolder loaded);
  void announce(const LoadedFolder &loaded);
  void show(const LoadedFolder &loaded);
  /// Takes the pin away if it would leave no heat.
  void checkPin();
  void dropPin();
  void setPin(const Json &argument);
  void prepareMapping();
  void findCandidates();
  /// The likeliest comes first.
  std::vector<std::string> baseCandidates() const;
  bool lacksBinary() const { return loaded_.binary.path.empty() && !loaded_.binary.isGiven; }

  Tasks &tasks_;
  Client &client_;
  const std::function<void(Folder &, Change)> onChange_;
  Options configured_;
  Json overrides_ = Json::object();
  Options options_;
  bool isConfigured_ = false;
  bool keepsProfile_ = false;
  LoadedFolder loaded_;
  Snapshot view_;
  /// These outlast a time without a profile, since the pin comes back with the next.
  Json pinArgument_;
  Json pinStatus_;
  /// It outlasts a time without a profile.
  std::optional<Reaggregated> reaggregation_;
  std::string reaggregatedProfile_;
  FoundFiles candidates_;
  bool hasSearched_ = false;
  Project::Stamps lastPolled_;
  /// A build may remove it for a while.
  std::string lastBinary_;
  FileStamp rootStamp_;
  unsigned polls_ = 0;
  std::vector<std::pair<Reply, std::function<void(Folder &)>>> waiting_;
  Task loading_;
  Task preparing_;
  Task finding_;
  Task checkingPin_;
};

} // namespace heatlens
