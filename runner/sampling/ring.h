#pragma once

#include "indexer/recording/perf/format.h"

#include <linux/perf_event.h>

namespace heatlens {

/// The buffer in which the kernel leaves the records of one CPU's events.
class Ring {
public:
  /// `bytes` is a power of two. Null if the limit on locked memory does not allow that many.
  static std::unique_ptr<Ring> map(int event, size_t bytes);
  Ring(const Ring &) = delete;
  Ring &operator=(const Ring &) = delete;
  ~Ring();

  int event() const { return event_; }

  /// The oldest record, which lasts until pop(). Empty if there is none.
  std::optional<perf::Record> front();
  void pop();
  /// Any thread may ask.
  bool isEmpty() const;

private:
  Ring(int event, perf_event_mmap_page *control, size_t bytes);

  const int event_;
  perf_event_mmap_page *const control_;
  const llvm::StringRef data_;
  size_t frontBytes_ = 0;
  /// For a record that goes past the buffer's end.
  std::string joined_;
};

} // namespace heatlens
