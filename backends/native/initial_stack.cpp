// The stack of a new program: the x86-64 psABI, section 3.4.1.

#include "backends/native/initial_stack.hpp"

#include <elf.h>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "backends/native/fixed_vdso.hpp"

namespace harness::native {
namespace {

constexpr uint64_t kSignalStackSize = 51;  // AT_MINSIGSTKSZ
/// Its value with AMX, whose registers are the largest.
constexpr uint64_t kLargestSignalFrame = 11952;

/// These are in the kernel's order. The loader spends instructions on each entry, and newer kernels
/// have more.
constexpr auto kKeptEntries = std::to_array<uint64_t>(
    {AT_SYSINFO_EHDR, kSignalStackSize, AT_HWCAP,  AT_PAGESZ, AT_CLKTCK, AT_PHDR,
     AT_PHENT,        AT_PHNUM,         AT_BASE,   AT_FLAGS,  AT_ENTRY,  AT_UID,
     AT_EUID,         AT_GID,           AT_EGID,   AT_SECURE, AT_RANDOM, AT_HWCAP2,
     AT_EXECFN,       AT_PLATFORM,      AT_EXECFD, AT_NULL});

struct InitialStack {
  std::vector<uint64_t> words;  ///< argc, and the arguments' and variables' pointers
  std::map<uint64_t, uint64_t> entries;
};

/// It has no entries if it cannot be read.
InitialStack read_stack(Tracee& tracee) {
  const uint64_t start = tracee.registers().rsp;
  std::vector<uint64_t> all;
  const auto has = [&](size_t index) {
    while (index >= all.size()) {
      const size_t known = all.size();
      const uint64_t address = start + known * sizeof(uint64_t);
      const size_t size = kPage - address % kPage;
      all.resize(known + size / sizeof(uint64_t));
      if (!tracee.read(address, &all[known], size)) return false;
    }
    return true;
  };
  size_t next = 1;
  for (int lists = 2; lists > 0; ++next) {
    if (!has(next)) return {};
    if (all[next] == 0) --lists;
  }
  InitialStack stack{.words = {all.begin(), all.begin() + static_cast<ptrdiff_t>(next)}};
  for (; !stack.entries.contains(AT_NULL); next += 2) {
    if (!has(next + 1)) return {};
    stack.entries[all[next]] = all[next + 1];
  }
  return stack;
}

}  // namespace

void fix_initial_stack(Tracee& tracee, const CpuModel& cpu) {
  auto [words, entries] = read_stack(tracee);
  if (!entries.contains(AT_RANDOM)) return;
  // glibc derives its stack canary and pointer guard from these, and some programs their hash
  // seeds.
  std::mt19937_64 random(kRandomSeed);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const std::array<uint64_t, 2> bytes = {random(), random()};
  tracee.write(entries[AT_RANDOM], bytes.data(), sizeof bytes);
  if (cpu.is_host) return;

  if (entries.contains(AT_SYSINFO_EHDR)) {
    std::string image = fixed_vdso();
    if (!tracee.swap_code(entries[AT_SYSINFO_EHDR], image)) entries.erase(AT_SYSINFO_EHDR);
  }
  entries[kSignalStackSize] = std::max(entries[kSignalStackSize], kLargestSignalFrame);
  entries[AT_HWCAP] = cpu.cpuid(1, 0).edx;
  entries[AT_HWCAP2] = 0;
  for (const uint64_t key : kKeptEntries) {
    if (entries.contains(key)) words.insert(words.end(), {key, entries[key]});
  }
  // The random bytes are the lowest thing that these words point at.
  constexpr uint64_t kAlignment = 16;
  const size_t size = words.size() * sizeof(uint64_t);
  const uint64_t start = (entries[AT_RANDOM] - size) / kAlignment * kAlignment;
  // Leftovers of the kernel's stack are cleared, since uninitialised variables would show them.
  const uint64_t lowest = std::min<uint64_t>(start, tracee.registers().rsp);
  words.insert(words.begin(), (start - lowest) / sizeof(uint64_t), 0);
  if (tracee.write(lowest, words.data(), words.size() * sizeof(uint64_t))) {
    tracee.registers().rsp = start;
  }
}

}  // namespace harness::native
