// Functions whose names are long, alike, or like those of a stripped file.
#include <map>
#include <string>
#include <vector>

namespace {
volatile int sink;

__attribute__((always_inline)) inline void twin(int) { sink = 1; }
__attribute__((always_inline)) inline void twin(char) { sink = 2; }
}  // namespace

void (*volatile int_twin)(int) = twin;
void (*volatile char_twin)(char) = twin;

struct Shape {
  virtual ~Shape();
};
Shape::~Shape() { sink = 3; }

template <typename T>
__attribute__((noipa)) void takes(const T*) {
  sink = 4;
}

extern "C" __attribute__((noipa)) void sub_total(int turns) {
  for (int turn = 0; turn < turns; ++turn) sink = turn;
}
extern "C" __attribute__((noipa)) void near_caller(int turns) {
  sub_total(turns);
  sink = 5;
}

int main(int count, char**) {
  const Shape shape;
  twin(count);
  takes<std::map<std::string, std::vector<std::string>>>(nullptr);
  near_caller(10 * count);
  sub_total(1000 * count);
  return 0;
}
