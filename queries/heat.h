#pragma once

#include "providers/comparing/comparison.h"
#include "providers/hotness/file_heat.h"

/// How hot is each line of this file?
namespace heatlens {

struct HeatQuestion {
  Snapshot snapshot;
  /// Canonical.
  std::string path;
  /// The file that this one is a copy of, or empty. Its counts are taken if they fit better.
  std::string original;
  Namesakes namesakes = Namesakes::Search;
  /// May be null.
  std::shared_ptr<const Comparison> comparison;
};

struct HeatAnswer {
  std::shared_ptr<const FileHeat> heat;
  std::shared_ptr<const Comparison> comparison;
  /// Against the base, by the lines of `heat`.
  std::map<uint32_t, Change> changes;
};

/// On the lines of the text that was profiled.
HeatAnswer askHeat(const HeatQuestion &question, const Progress &progress);

/// The same heat on the lines of the file as it is on disk now.
HeatAnswer heatOnDisk(const FileHeat &heat);

/// Whether the file is the user's and has a hot line, so that its machine code is worth a look.
bool deservesAnalysis(const FileHeat &heat);

/// What an analysis of a file's machine code starts from.
struct CodeQuestion {
  std::string path;
  std::shared_ptr<Inputs> inputs;
  /// Null for assembly text.
  std::shared_ptr<const FileHeat> heat;
};

} // namespace heatlens
