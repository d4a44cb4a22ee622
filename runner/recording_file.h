#pragma once

#include <string>

namespace heatlens {

/// Where a recording is written. The earlier one stays until the new one is put in its place, and
/// then becomes PATH.old.
class RecordingFile {
public:
  enum class Kind { Recording, SampleProfile };

  /// Throws if `name` holds something else, or cannot be written. Removes what killed runs left.
  explicit RecordingFile(const std::string &name, Kind kind = Kind::Recording);
  RecordingFile(const RecordingFile &) = delete;
  RecordingFile &operator=(const RecordingFile &) = delete;
  ~RecordingFile();

  const std::string &path() const { return path_; }
  /// For the recorder. It exists, and is empty.
  const std::string &partialPath() const { return partial_; }

  /// Returns where the earlier recording is now, or "". If it throws, the new one is still kept,
  /// where the message says.
  std::string putInPlace();

private:
  const std::string name_;
  const std::string path_;
  const std::string partial_;
  int lock_;
  bool isKept_ = false;
};

} // namespace heatlens
