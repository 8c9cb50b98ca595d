// Mangled names, a thread's variable, imports and landing pads.

namespace shapes {

struct Guard {
  ~Guard();
};

thread_local int depth = 1;

int measure(int side);

template <typename Number>
[[gnu::noinline]] Number area(Number side) {
  const Guard guard;
  try {
    return side * measure(depth);
  } catch (int code) {
    return code;
  }
}

template long area(long);
template int area(int);

}  // namespace shapes
