// Usage: hidden SCENARIO. Memory that malloc does not give out, and memory that libraries keep.
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

namespace {

constexpr size_t kMebibyte = 1U << 20U;
void* volatile kept;

char* map(size_t mebibytes, int rights) {
  return static_cast<char*>(
      mmap(nullptr, mebibytes * kMebibyte, rights, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

/// At most 2 + 9 MiB are writable at once.
void map_and_unmap() {
  char* const reserved = map(64, PROT_NONE);
  mprotect(reserved + kMebibyte, 3 * kMebibyte, PROT_READ | PROT_WRITE);
  munmap(reserved + 2 * kMebibyte, kMebibyte);
  void* const grown =
      mremap(map(4, PROT_READ | PROT_WRITE), 4 * kMebibyte, 9 * kMebibyte, MREMAP_MAYMOVE);
  munmap(grown, 9 * kMebibyte);
  kept = map(8, PROT_READ | PROT_WRITE);
}

/// It leaks 33 + 5 bytes.
void use_libraries() {
  std::setlocale(LC_ALL, "C.UTF-8");
  tzset();
  std::puts(tzname[0]);
  std::thread([] { kept = std::string(100, 'x').data(); }).join();
  kept = std::malloc(33);
  kept = strdup("four");
}

}  // namespace

#ifdef OWN_NEW
[[gnu::noinline]] void* operator new(size_t size) {
  alignas(16) static std::array<char, kMebibyte> arena;
  static size_t used;
  return &arena.at(std::exchange(used, used + (size + 15) / 16 * 16));
}
void operator delete(void* /*block*/) noexcept {}
void operator delete(void* /*block*/, size_t /*size*/) noexcept {}
#endif

int main(int count, char** words) {
  const std::string_view scenario = count > 1 ? words[1] : "";
  if (scenario == "mmap") map_and_unmap();
  if (scenario == "sbrk") kept = sbrk(5000);
  if (scenario == "new") kept = new std::array<char, 1000>;
  if (scenario == "libraries") use_libraries();
  return 0;
}
