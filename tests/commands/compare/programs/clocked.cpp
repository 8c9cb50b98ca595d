// A stand-in for nanobench, with the variable that it reads.
#include <cstdlib>
#include <string>

bool is_endless(const std::string& name) {
  const char* const endless = std::getenv("NANOBENCH_ENDLESS");
  return endless != nullptr && name + "!" == endless;
}
