#pragma once

#include "indexer/open/open_profile.h"
#include "indexer/support/output_file.h"

using namespace heatlens;

/// The fuzzer's input as a file.
class FuzzedFile {
public:
  FuzzedFile(const uint8_t *data, size_t size) {
    file_.append({reinterpret_cast<const char *>(data), size});
  }
  InputFile open() const { return InputFile(file_.temporaryPath()); }

private:
  OutputFile file_ = OutputFile::scratch();
};

/// Bad input may be refused, and may do nothing worse.
template <typename Work> int allowingErrors(const Work &work) {
  try {
    work();
  } catch (const Error &) {
    return 0;
  }
  return 0;
}
