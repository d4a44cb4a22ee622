// Two builds of one tree, ready to be raced. If the project's code is only in the program and in
// libraries that the loader looks up, each side gets its own, and both can run at once. Otherwise,
// as behind a script or with plugins, each build is put into the tree before each of its runs.
#pragma once

#include "runner/building/builder.h"
#include "runner/racing/race.h"

namespace heatlens {

struct Contender {
  Products products;
  /// As in Run::Setup.
  std::vector<std::string> variables;
};

class Stage {
public:
  /// `used` are those of the products that a run of `command` loads.
  Stage(std::vector<std::string> command, const Products &products, std::set<std::string> used,
        std::string scratch);

  /// It holds until the next call.
  RaceRequest requestFor(const std::array<Contender, 2> &sides) const;
  /// Equal for builds with the same code and data in what is used.
  std::string codeOf(const Products &products) const;
  bool usesLibraries() const { return used_.size() > 1; }
  /// The program's file, if that is a product. Otherwise "".
  const std::string &program() const { return program_; }

private:
  const std::vector<std::string> command_;
  const std::set<std::string> used_;
  const std::string scratch_;
  std::string program_;
  /// By path, the name that the loader looks for. Empty if the builds have to be swapped.
  std::optional<std::map<std::string, std::string>> libraries_;
};

} // namespace heatlens
