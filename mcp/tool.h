#pragma once

#include "present/json.h"
#include "queries/inquiry.h"

namespace heatlens {

/// An argument of a tool, or a part of its answer.
struct ToolField {
  enum class Type { Text, Number, Count, Flag, Texts, Objects, Object };

  const char *name = nullptr;
  Type type = Type::Text;
  const char *description = nullptr;
  bool isRequired = false;
};

/// One call of a tool. Its arguments have been checked.
class ToolCall : public Inquiry {
public:
  /// Arguments with the name of a setting override `flags`.
  ToolCall(Json arguments, const Settings &flags, Progress::Listener report, Notify notify);

  template <typename Value = std::string> Value get(const char *name, Value usual = {}) const {
    return arguments.value(name, std::move(usual));
  }

  const Json arguments;
};

struct Tool {
  const char *name = nullptr;
  const char *title = nullptr;
  const char *description = nullptr;
  std::vector<ToolField> inputs;
  /// The answer has no other keys.
  std::vector<ToolField> outputs;
  Json (*answer)(ToolCall &) = nullptr;
  /// It runs the user's program or build.
  bool runsCommands = false;

  /// Its entry in `tools/list`.
  Json describe() const;
  /// Throws unless they fit `inputs`.
  void check(const Json &arguments) const;
};

/// In the order of their usual use.
const std::vector<Tool> &allTools();
/// Null if there is none.
const Tool *findTool(llvm::StringRef name);

std::vector<Tool> runningTools();
std::vector<Tool> readingTools();

} // namespace heatlens
