#pragma once

#include "indexer/edits/replacement.h"
#include "indexer/jobs/job.h"
#include "indexer/source/compile_commands.h"

namespace heatlens {

/// Why a struct's fields stay where they are.
struct OrderObstacle {
  enum class Kind {
    None,
    NoGain,
    NotParsed,
    TooManyFiles,
    Template,
    /// Packed, aligned by hand, or with atomics, which may have been kept apart.
    Deliberate,
    Union,
    /// By a macro, under #if, on one line or with different access.
    Declarations,
    Initializer,
    /// The order in which members are made, destroyed or compared would change.
    Lifetime,
    Cast,
    Bytes,
    Offset
  };

  Kind kind = Kind::None;
  std::string path;
  uint32_t line = 0;
  /// For NotParsed.
  std::string error;

  explicit operator bool() const { return kind != Kind::None; }
};

/// Puts the fields of one struct that cost the most first, and the unused ones last. One file is
/// searched for what depends on their order. Every file that has the struct gives the same order.
struct ReorderFields {
  struct Footprint {
    uint64_t size = 0;
    /// Cache lines, if the struct starts one.
    uint64_t costlyLines = 0;
    uint64_t usedLines = 0;

    bool operator==(const Footprint &) const = default;
    bool beats(const Footprint &other) const {
      return size <= other.size && costlyLines <= other.costlyLines &&
             usedLines <= other.usedLines && *this != other;
    }
  };

  CompileCommand command;
  /// The file that defines the struct, and its name without namespaces.
  std::string path;
  std::string type;
  std::vector<std::string> costlyFields;
  std::vector<std::string> usedFields;

  struct Result {
    bool hasStruct = false;
    OrderObstacle obstacle;
    std::vector<std::string> order;
    std::vector<Replacement> replacements;
    /// Both are Clang's, which has parsed the changed text too.
    Footprint before;
    Footprint after;
  };
  static constexpr const char *name = "reorder-fields";
  JobPlan plan() const {
    return {.description = command.shown(),
            .needs = {.bytes = CompileCommand::usualBytes},
            .isCached = true};
  }
  Result run(JobTrace &trace) const;
};

} // namespace heatlens
