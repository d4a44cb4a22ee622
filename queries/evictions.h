#pragma once

#include "indexer/source/line_numbers.h"
#include "providers/evictions/causes.h"
#include "providers/evictions/replay.h"
#include "providers/tuning/source_edits.h"
#include "queries/heat.h"

/// Which variables lost their registers, to whom, and what would help?
namespace heatlens {

struct EvictionsAnswer {
  std::shared_ptr<const FileEvictions> file;
  /// Source edits that were tried and help.
  std::vector<SourceEdit> edits;
};
/// Each edit that is tried compiles the file again.
EvictionsAnswer askEvictions(const CodeQuestion &question, bool triesEdits,
                             const Progress &progress);

using FunctionChoice = std::vector<const FunctionEvictions *>;
/// All of them if `name` is empty. Throws if none has the name.
FunctionChoice functionsCalled(const FileEvictions &file, const std::string &name);
/// Those with code of the source function around the line. Throws if there is none.
FunctionChoice functionsAround(const FileEvictions &file, CompiledLine line);
/// Those in the source of these functions.
std::vector<Remark> remarksOn(const FileEvictions &file, const FunctionChoice &functions);

struct ReplayAnswer {
  const FunctionEvictions *function = nullptr;
  std::optional<SourceEdit> edit;
  std::vector<Attempt> attempts;
};
ReplayAnswer askReplay(const FileEvictions &file, const FunctionEvictions &function,
                       const Progress &progress);

} // namespace heatlens
