// From `root`, a call graph that is known by construction. OUTSIDE adds a function of another file.

#ifdef __clang__
#define FUNCTION __attribute__((noinline, used))
#else
#define FUNCTION __attribute__((noipa, used))
#endif

volatile int sink;
int (*volatile hook)(int);
int puts(const char* text);

FUNCTION int leaf(int n) { return sink + n; }
FUNCTION int only_by_pointer(int n) { return sink * n; }
FUNCTION int never_called(int n) { return only_by_pointer(n) + 1; }
FUNCTION int in_one_case(int n) { return sink - n; }
FUNCTION int by_tail_call(int n) { return leaf(n + 1); }
FUNCTION int through_pointer(int n) { return hook(n); }

FUNCTION int recursive(int n) {
  if (n > 0) sink = recursive(n - 1);
  return sink;
}

// Seven cases, each with code of its own.
FUNCTION int with_switch(int n) {
  switch (n) {
    case 0:
      return sink + 3;
    case 1:
      return sink * sink;
    case 2:
      return sink ^ 21;
    case 3:
      return in_one_case(sink) + 1;
    case 4:
      return sink << 3;
    case 5:
      return sink * 9;
    case 6:
      return sink >> 5;
    default:
      return 0;
  }
}

FUNCTION int root(int n) {
#ifdef OUTSIDE
  puts("text");
#endif
  return by_tail_call(n) + through_pointer(n) + recursive(n) + with_switch(n);
}
