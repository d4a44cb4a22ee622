#pragma once

#include "indexer/support/descriptor.h"

namespace heatlens {

/// Where a recording is written. The earlier one stays until the new one is put in its place, and
/// then becomes PATH.old. While this exists, no other heatlens records to the same path.
class RecordingFile {
public:
  enum class Kind { Recording, SampleProfile };

  /// Throws if `name` or its .old holds something else, or cannot be written. Removes what killed
  /// runs left.
  explicit RecordingFile(const std::string &name, Kind kind = Kind::Recording);
  RecordingFile(const RecordingFile &) = delete;
  RecordingFile &operator=(const RecordingFile &) = delete;
  ~RecordingFile();

  const std::string &path() const { return path_; }
  /// It is empty at first, and stays this recording whatever happens to its name.
  const Descriptor &file() const { return file_; }
  /// For a writer that replaces the file.
  const std::string &partialPath() const { return partial_; }

  /// Returns where the earlier recording is now, or "". If it throws, the new one is still kept,
  /// where the message says.
  std::string putInPlace();
  /// False if another program has put something else there since.
  bool isInPlace() const;

private:
  void checkReplaceable() const;
  void checkNotBeingRecorded() const;

  const std::string name_;
  const Kind kind_;
  const std::string path_;
  const std::string partial_;
  Descriptor file_;
  bool isKept_ = false;
};

} // namespace heatlens
