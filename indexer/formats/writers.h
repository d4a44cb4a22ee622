#pragma once

#include "indexer/index/profile_index.h"
#include "indexer/support/output_file.h"
#include "indexer/support/progress.h"

namespace heatlens {

/// GCC's own is named by the first version that reads it so.
enum class OutputFormat { Text, ExtBinary, Gcc12, Gcc13, Gcc16 };

inline OutputFormat formatForGcc(unsigned version) {
  return version >= 16   ? OutputFormat::Gcc16
         : version >= 13 ? OutputFormat::Gcc13
                         : OutputFormat::Gcc12;
}

/// The format that the name stands for, or else the closest to the one that the profile came in.
inline OutputFormat usualFormat(const ProfileInfo &info, llvm::StringRef path) {
  const bool isText = info.format == ProfileFormat::Text ||
                      (info.isRecording() && (path.ends_with(".prof") || path == "-")) ||
                      path.ends_with(".txt");
  return isText && !path.ends_with(".afdo") ? OutputFormat::Text : OutputFormat::ExtBinary;
}

/// Writes the whole profile. Returns a sentence for each thing that the format cannot hold.
std::vector<std::string> writeProfile(const ProfileIndex &index, OutputFormat format,
                                      OutputFile &out, const Progress &progress);
/// The same, to a file that appears whole or not at all.
std::vector<std::string> saveProfile(const ProfileIndex &index, OutputFormat format,
                                     const std::string &path, const Progress &progress);

/// What the writers share.
class ProfileWriter {
public:
  ProfileWriter(const ProfileIndex &index, OutputFile &out, const Progress &progress);
  virtual ~ProfileWriter() = default;
  virtual void write() = 0;

  std::vector<std::string> losses;

protected:
  /// The contexts that have a record, ordered frame by frame, a caller before its callees.
  std::vector<NodeId> orderedContexts() const;
  void flushIfLarge(size_t done, size_t total);
  void flush();
  void lose(const char *what);

  const ProfileIndex &index_;
  const ProfileInfo &info_;
  OutputFile &out_;
  const Progress &progress_;
  ByteWriter bytes_;
  /// Each function's place in LLVM's order of names.
  std::vector<uint32_t> rank_;
};

std::unique_ptr<ProfileWriter> makeTextWriter(const ProfileIndex &, OutputFile &, const Progress &);
std::unique_ptr<ProfileWriter> makeExtBinaryWriter(const ProfileIndex &, OutputFile &,
                                                   const Progress &);
std::unique_ptr<ProfileWriter> makeGccWriter(const ProfileIndex &, OutputFormat, OutputFile &,
                                             const Progress &);

} // namespace heatlens
