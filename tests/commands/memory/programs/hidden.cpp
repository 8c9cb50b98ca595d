// Usage: hidden SCENARIO. Memory that malloc does not give out, and memory that libraries keep.
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <csignal>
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

constexpr int kWritable = PROT_READ | PROT_WRITE;

char* map(size_t mebibytes, int rights, int flags = 0) {
  return static_cast<char*>(
      mmap(nullptr, mebibytes * kMebibyte, rights, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0));
}

/// 3 + 4 MiB at once.
void map_stacks_for_no_thread() {
  kept = map(3, kWritable, MAP_STACK);
  char* const guarded = map(5, PROT_NONE, MAP_STACK);
  mprotect(guarded + kMebibyte, 4 * kMebibyte, kWritable);
  munmap(guarded, 5 * kMebibyte);
}

void use_stacks_of_threads(char* program) {
  stack_t for_signals{};
  for_signals.ss_sp = map(1, kWritable, MAP_STACK);
  for_signals.ss_size = kMebibyte;
  sigaltstack(&for_signals, nullptr);
  pthread_t thread{};
  pthread_create(&thread, nullptr, [](void* nothing) { return nothing; }, nullptr);
  pthread_join(thread, nullptr);
  pid_t child = 0;
  std::array<char*, 2> words = {program};
  if (posix_spawn(&child, program, nullptr, nullptr, words.data(), environ) == 0) wait(nullptr);
}

/// 6 MiB, twice in turn.
void attach_segments() {
  for (int turn = 0; turn < 2; ++turn) {
    const int segment = shmget(IPC_PRIVATE, 6 * kMebibyte, 0600);
    kept = shmat(segment, nullptr, 0);
    shmctl(segment, IPC_RMID, nullptr);
    shmdt(kept);
    kept = map(64, PROT_NONE);
  }
}

/// 1 + 2 + 4 + 8 MiB, and a file that is only read.
void map_files(const char* program) {
  const std::string name = "/" + std::to_string(getpid());
  const int shared = shm_open(name.c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
  shm_unlink(name.c_str());
  kept = mmap(nullptr, kMebibyte, kWritable, MAP_SHARED, shared, 0);
  kept = mmap(nullptr, 2 * kMebibyte, kWritable, MAP_SHARED, memfd_create("", 0), 0);
  kept = mmap(nullptr, 4 * kMebibyte, kWritable, MAP_SHARED, open("/dev/zero", O_RDWR), 0);
  kept = mmap(nullptr, 8 * kMebibyte, kWritable, MAP_PRIVATE, open(program, O_RDONLY), 0);
  kept = mmap(nullptr, 16 * kMebibyte, PROT_READ, MAP_PRIVATE, open(program, O_RDONLY), 0);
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
  if (scenario == "stacks" || scenario == "both") map_stacks_for_no_thread();
  if (scenario == "threads" || scenario == "both") use_stacks_of_threads(words[0]);
  if (scenario == "shmat") attach_segments();
  if (scenario == "files") map_files(words[0]);
  if (scenario == "sbrk") kept = sbrk(5000);
  if (scenario == "new") kept = new std::array<char, 1000>;
  if (scenario == "libraries") use_libraries();
  return 0;
}
