#include "runner/sampling/ring.h"

#include <sys/mman.h>
#include <unistd.h>

namespace heatlens {
namespace {

/// One page of control comes before the data.
size_t pageBytes() { return ::sysconf(_SC_PAGESIZE); }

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

std::optional<perf::Record> Ring::front() {
  if (isEmpty())
    return std::nullopt;
  llvm::StringRef bytes = data_.drop_front(control_->data_tail % data_.size());
  perf_event_header header = {};
  std::memcpy(&header, bytes.data(), sizeof header);
  frontBytes_ = header.size;
  if (bytes.size() < frontBytes_) {
    joined_.assign(bytes).append(data_.take_front(frontBytes_ - bytes.size()));
    bytes = joined_;
  }
  return perf::Record{perf::RecordType(header.type), header.misc,
                      bytes.slice(sizeof header, frontBytes_)};
}

void Ring::pop() {
  std::atomic_ref(control_->data_tail)
      .store(control_->data_tail + frontBytes_, std::memory_order_release);
}

} // namespace heatlens
