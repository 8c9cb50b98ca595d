// Two ways to sum a matrix. Run it on its own for a table at exit, or under `harness stat`.

#include <cstdio>
#include <harness/harness.hpp>
#include <vector>

int main() {
  const size_t side = 512;
  const std::vector<int> matrix(side * side, 1);
  long by_rows = 0;
  long by_columns = 0;
  for (int round = 0; round < 10; ++round) {
    {
      HARNESS_REGION_ITEMS("by rows", matrix.size());
      for (const int cell : matrix) by_rows += cell;
      harness::keep(by_rows);
    }
    {
      HARNESS_REGION_ITEMS("by columns", matrix.size());
      for (size_t column = 0; column < side; ++column) {
        for (size_t row = 0; row < side; ++row) by_columns += matrix[row * side + column];
      }
      harness::keep(by_columns);
    }
  }
  std::printf("%ld %ld\n", by_rows, by_columns);
}
