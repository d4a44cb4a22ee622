#include "runner/sampling/ring.h"

#include <sys/mman.h>
#include <unistd.h>

namespace heatlens {
namespace {

/// One page of control comes before the data.
size_t pageBytes() { return ::sysconf(_SC_PAGESIZE); }

perf_event_header headerOf(llvm::StringRef record) {
  perf_event_header header = {};
  std::memcpy(&header, record.data(), std::min(sizeof header, record.size()));
  return header;
}

size_t bytesOfWholeRecords(llvm::StringRef bytes) {
  for (llvm::StringRef rest = bytes;;) {
    const size_t size = headerOf(rest).size;
    if (size == 0 || size > rest.size())
      return bytes.size() - rest.size();
    rest = rest.drop_front(size);
  }
}

} // namespace

std::unique_ptr<Ring> Ring::map(int event, size_t bytes) {
  void *start = ::mmap(nullptr, pageBytes() + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
  if (start == MAP_FAILED)
    return nullptr;
  return std::unique_ptr<Ring>(new Ring(event, static_cast<perf_event_mmap_page *>(start), bytes));
}

Ring::Ring(int event, perf_event_mmap_page *control, size_t bytes)
    : event_(event), control_(control),
      data_(reinterpret_cast<const char *>(control) + pageBytes(), bytes) {}

Ring::~Ring() { ::munmap(control_, pageBytes() + data_.size()); }

bool Ring::isEmpty() const {
  return std::atomic_ref(control_->data_head).load(std::memory_order_acquire) ==
         std::atomic_ref(control_->data_tail).load(std::memory_order_relaxed);
}

void Ring::saveSome() {
  const std::atomic_ref sharedTail(control_->data_tail);
  const uint64_t tail = sharedTail.load(std::memory_order_acquire);
  const uint64_t head = std::atomic_ref(control_->data_head).load(std::memory_order_acquire);
  const size_t size = std::min<size_t>(head - tail, pieceBytes);
  if (size == 0)
    return;
  const llvm::StringRef beforeEnd = data_.substr(tail % data_.size(), size);
  std::string piece = beforeEnd.str();
  piece += data_.take_front(size - beforeEnd.size());
  piece.resize(bytesOfWholeRecords(piece));

  const std::lock_guard lock(saving_);
  // Another thread was quicker, and the kernel may have written over what this one copied.
  if (sharedTail.load(std::memory_order_relaxed) != tail)
    return;
  sharedTail.store(tail + piece.size(), std::memory_order_release);
  savedBytes_ += piece.size();
  saved_.push_back(std::move(piece));
}

void Ring::takeNextPiece() {
  if (savedBytes_ == 0)
    saveSome();
  std::string next;
  if (const std::lock_guard lock(saving_); !saved_.empty()) {
    next = std::move(saved_.front());
    saved_.pop_front();
    savedBytes_ -= next.size();
  }
  piece_ = std::move(next);
  unread_ = piece_;
}

std::optional<perf::Record> Ring::front() {
  if (unread_.empty())
    takeNextPiece();
  if (unread_.empty())
    return std::nullopt;
  const perf_event_header header = headerOf(unread_);
  return perf::Record{perf::RecordType(header.type), header.misc,
                      unread_.slice(sizeof header, header.size)};
}

void Ring::pop() { unread_ = unread_.drop_front(headerOf(unread_).size); }

} // namespace heatlens
