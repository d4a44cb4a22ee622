#pragma once

#include "indexer/profile/exact_counts.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <map>

namespace heatlens {

/// The sum of some files of Callgrind or Cachegrind.
struct CallgrindCounts {
  struct Place {
    /// 0 without --dump-instr=yes.
    uint64_t address = 0;
    uint32_t line = 0;
    /// These index `names`.
    uint32_t function = 0;
    uint32_t functionFile = 0;
    uint32_t file = 0;

    auto operator<=>(const Place &) const = default;
  };
  struct Object {
    std::map<Place, uint64_t> costs;
    /// An end in another object is 0.
    std::map<std::pair<uint64_t, uint64_t>, uint64_t> jumps;
  };

  /// The one that is counted. The first file sets it if it is empty.
  std::string event;
  std::vector<std::string> events;
  std::string command;
  /// "" stands for all that is unknown.
  std::vector<std::string> names = {""};
  /// By path.
  std::map<std::string, Object> objects;
  /// By function and its file: the line that calls arrive at.
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> firstLines;
  /// Each file ended with its totals.
  bool isWhole = true;
  /// With --collect-jumps=yes. Calls are listed in any case.
  bool hasJumps = false;

  /// Per instruction, for the objects that are here and wanted.
  ExactCounts exact(llvm::function_ref<bool(const std::string &path)> isWanted) const;
};

bool looksLikeCallgrind(llvm::StringRef start);

/// Adds one file, line by line.
class CallgrindParser {
public:
  CallgrindParser(std::string name, CallgrindCounts &counts);

  void addLine(llvm::StringRef line, uint64_t number);
  void finish();

private:
  enum Kind { Objects, Files, Functions };
  struct Position {
    uint64_t address = 0;
    uint64_t line = 0;
  };
  /// A call or a jump, whose source is on the next line.
  struct Pending {
    Position target;
    uint64_t count = 0;
    bool isCall = false;
  };

  void addHeader(llvm::StringRef key, llvm::StringRef value);
  void addAssociation(llvm::StringRef key, llvm::StringRef value);
  void addCosts(llvm::StringRef line);
  void addPending(const Pending &pending);
  uint32_t nameOf(Kind kind, llvm::StringRef written);
  Position takePosition(llvm::StringRef &rest) const;
  uint64_t takeNumber(llvm::StringRef &rest) const;
  [[noreturn]] void reject(const std::string &cause) const;

  const std::string name_;
  CallgrindCounts &counts_;
  uint64_t number_ = 0;
  std::vector<std::string> positions_ = {"line"};
  std::optional<size_t> column_;
  std::map<std::string, uint32_t, std::less<>> ids_;
  std::map<std::pair<Kind, uint64_t>, uint32_t> abbreviations_;
  uint32_t object_ = 0;
  CallgrindCounts::Place place_;
  Position last_;
  std::optional<uint32_t> calledObject_;
  std::optional<uint32_t> calledFile_;
  uint32_t calledFunction_ = 0;
  std::optional<Pending> pending_;
  bool hasTotals_ = false;
};

} // namespace heatlens
