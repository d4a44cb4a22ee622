// Where an idea becomes a program and a race. It owns the private copy, and makes that the
// process's current folder, so that the user's program finds its files there.
#pragma once

#include "queries/inquiry.h"
#include "queries/trying/idea.h"
#include "runner/building/stage.h"

namespace heatlens {

/// An idea after its training. It can be built in any layout.
struct Prepared {
  Idea idea;
  Recipe recipe;
  /// What the training wrote, or "".
  std::string learnt;
  /// Those of the recipe's flags that read it.
  std::vector<std::string> profileFlags;
  std::string boltProfile;
  /// In the layout that the build has by itself.
  Contender built;
};

class Laboratory {
public:
  struct Setup {
    BuildSystem system;
    /// As the user gave it.
    std::vector<std::string> command;
    /// A shell command that each build must pass, or "".
    std::string check;
    /// A patch that the user's tree has and the base is not to have, or "".
    std::string undone;
  };

  /// Copies, builds and profiles the program as it is. Throws if any of that fails.
  Laboratory(const Setup &setup, Input &input, const Progress &progress);
  ~Laboratory();

  /// Throws Error if it does not build, run or pass the check.
  Prepared prepare(const Idea &idea);
  Contender inLayout(const Prepared &prepared, size_t layout);

  const Prepared &base() const { return base_; }
  const Stage &stage() const { return *stage_; }
  const PrivateCopy &copy() const { return copy_; }
  const std::string &root() const { return root_; }
  /// Of the base.
  const std::vector<BuildStep> &compiles() const { return compiles_; }
  const Snapshot &profile() const { return profile_; }
  /// The wall time of one run.
  double runSeconds() const { return runSeconds_; }
  int status() const { return status_; }
  bool usesClang() const { return isClang(compiles_.front().compiler); }

private:
  class EditedSource;

  void profileBase();
  std::string writeDatabase() const;
  std::string newPath(llvm::StringRef name);
  Inquiry inquire(const Settings &settings) const;
  Recipe recipeFor(const Idea &idea) const;
  void applyPatch(const std::string &patch, llvm::StringRef flags);
  /// The build that is in the tree.
  void runOnce(std::vector<std::string> variables);
  void trainByCounters(Prepared &prepared);
  void trainBySamples(Prepared &prepared);
  void tunePolicy(Prepared &prepared);
  void trainBolt(Prepared &prepared);
  void runBolt(const std::vector<std::string> &flags, Products &products);
  Contender build(const Prepared &prepared, size_t layout);

  const std::string check_;
  Input &input_;
  const Progress &progress_;
  const std::string usersFolder_ = canonicalPath(".");
  const PrivateCopy copy_;
  const std::string root_;
  const std::string folder_;
  const std::vector<std::string> command_;
  Builder builder_;
  std::vector<BuildStep> compiles_;
  Prepared base_;
  Settings settings_;
  Snapshot profile_;
  std::optional<Stage> stage_;
  double runSeconds_ = 0;
  int status_ = 0;
  size_t paths_ = 0;
};

/// The flags that BOLT lays a program out with.
std::vector<std::string> boltFlags(const std::string &profile);

} // namespace heatlens
