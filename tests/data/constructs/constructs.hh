// Each construct gives its functions names or lines in another way.
#pragma once

extern volatile int sink;

namespace outer {
inline namespace v2 {

template <typename T> struct Box {
  T value;
  explicit Box(T initial) : value(initial) { sink = 1; }
  ~Box() { sink = 2; }
  template <typename U> U as() const;
  operator bool() const { return value != sink; }
  friend T operator+(const Box &left, const Box &right) {
    sink = 3;
    return left.value + right.value;
  }
};

template <typename T>
template <typename U>
U Box<T>::as() const {
  sink = 4;
  return U(value);
}

template <int N> int countDown() {
  sink = N;
  return countDown<N - 1>();
}

template <> inline int countDown<0>() {
  return sink;
}

} // namespace v2
} // namespace outer

inline auto inHeader = [](int x) {
  sink = x;
};

static inline int local(int x) {
  sink = x + 5;
  return x;
}
