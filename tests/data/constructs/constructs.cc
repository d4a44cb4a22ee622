// Each construct gives its functions names or lines in another way.
#include "constructs.hh"

#include <coroutine>

volatile int sink;
void mayThrow();

namespace {
struct Counter {
  int start = sink;
  Counter() { sink = 8; }
};
Counter global;
} // namespace

struct Left {
  virtual int left();
  virtual ~Left() = default;
};
struct Right {
  virtual int right();
  int seen = sink;
  explicit Right(int x) { sink = x; }
};
struct Both : Left, Right {
  using Right::Right;
  int right() override;
};
int Both::right() {
  return sink + 9;
}
Right *make(int x) {
  return new Both(x);
}

template struct outer::Box<long>;

int templates(int x) {
  const outer::Box<int> box(x);
  if (box)
    sink = box + box;
  inHeader(x);
  return int(box.as<double>()) + outer::countDown<2>() + local(x);
}

int renamed(int x) __asm__("another_name");
int renamed(int x) {
  return sink - x;
}

auto
trailing(int x,
         int y = sink)
    -> int
try {
  mayThrow();
  return x / y;
} catch (...) {
  return sink;
}

void included(int x) {
  switch (x) {
#include "cases.inc"
  default:
    sink = trailing(x);
  }
}

void (*nested(int x))(int) {
  struct Local {
    static void run(int y) {
      sink = y;
    }
  };
  static const int once = [x] {
    return [&] {
      return sink + x;
    }();
  }();
  Local::run(once);
  return [](int y) {
    sink = y - 1;
  };
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() { sink = 10; }
    void unhandled_exception() {}
  };
};
struct Pause : std::suspend_always {
  void await_suspend(std::coroutine_handle<> handle);
};
Task coroutine(int x) {
  sink = x;
  co_await Pause();
  sink = x + 11;
}

#line 7 "grammar.y"
void generated() {
  sink = 12;
}
