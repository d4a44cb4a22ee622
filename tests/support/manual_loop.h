#pragma once

#include "rpc/event_loop.h"

#include <deque>

using namespace heatlens;

/// An event loop without threads or a clock. Jobs run when the test says so.
class ManualLoop final : public EventLoop {
public:
  void post(Job job) override { jobs_.push_back(std::move(job)); }
  void inBackground(Job job) override { post(std::move(job)); }
  void after(std::chrono::milliseconds, Job job) override { timers_.push_back(std::move(job)); }
  void send(std::string bytes) override { sent += bytes; }
  void stop() override {}

  /// Fires each timer that is set now, and runs jobs until none is left.
  void run() {
    std::ranges::move(std::exchange(timers_, {}), std::back_inserter(jobs_));
    for (; !jobs_.empty(); jobs_.pop_front())
      jobs_.front()();
  }

  std::string sent;

private:
  std::deque<Job> jobs_;
  std::vector<Job> timers_;
};
