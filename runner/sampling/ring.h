#pragma once

#include "indexer/recording/perf/format.h"

#include <linux/perf_event.h>

#include <atomic>
#include <deque>
#include <mutex>

namespace heatlens {

/// The buffer in which the kernel leaves the records of one CPU's events.
class Ring {
public:
  /// The most that is saved at once. No record is longer.
  static constexpr size_t pieceBytes = 64 << 10;

  /// `bytes` is a power of two. Null if the limit on locked memory does not allow that many.
  static std::unique_ptr<Ring> map(int event, size_t bytes);
  Ring(const Ring &) = delete;
  Ring &operator=(const Ring &) = delete;
  ~Ring();

  int event() const { return event_; }

  /// The oldest record, which lasts until pop(). Empty if there is none. One thread reads at a
  /// time.
  std::optional<perf::Record> front();
  void pop();

  // Any thread may call the rest.

  /// Whether the kernel's buffer is.
  bool isEmpty() const;
  /// Makes room by moving some records to the heap, where front() finds them. It holds no lock
  /// while it copies, so a thread that loses its core then keeps no other from it.
  void saveSome();
  size_t savedBytes() const { return savedBytes_; }

private:
  Ring(int event, perf_event_mmap_page *control, size_t bytes);
  void takeNextPiece();

  const int event_;
  perf_event_mmap_page *const control_;
  const llvm::StringRef data_;
  /// For `saved_`, and for moving the buffer's tail.
  std::mutex saving_;
  /// Each has whole records.
  std::deque<std::string> saved_;
  std::atomic<size_t> savedBytes_ = 0;
  /// The piece that is being read, and what is left of it.
  std::string piece_;
  llvm::StringRef unread_;
};

} // namespace heatlens
