// The stack of a new program: the x86-64 psABI, section 3.4.1.

#include "backends/native/initial_stack.hpp"

#include <elf.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>
#include <vector>

#include "backends/native/cache/assembler.hpp"
#include "harness/binary/elf_header.hpp"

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

// The functions: vdso(7). The layout: the System V ABI, chapter 5, and for versions the Linux
// Standard Base, "Symbol Versioning".

struct VdsoFunction {
  std::string_view name;
  uint32_t call;
};

constexpr auto kVdsoFunctions = std::to_array<VdsoFunction>({
    {"__vdso_clock_gettime", SYS_clock_gettime},
    {"__vdso_clock_getres", SYS_clock_getres},
    {"__vdso_gettimeofday", SYS_gettimeofday},
    {"__vdso_time", SYS_time},
    {"__vdso_getcpu", SYS_getcpu},
});
constexpr size_t kSymbols = kVdsoFunctions.size() + 1;

constexpr std::string_view kLibraryName = "linux-vdso.so.1";
constexpr std::string_view kVersionName = "LINUX_2.6";

/// Go looks for the version of the functions without checking that there are any versions.
struct VdsoVersion {
  Elf64_Verdef definition;
  Elf64_Verdaux name;
};

constexpr uint32_t elf_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char letter : name) {
    hash = (hash << 4U) + static_cast<uint8_t>(letter);
    hash = (hash ^ (hash >> 24U & 0xf0U)) & 0x0fffffffU;
  }
  return hash;
}

/// The code and then the names follow it.
struct VdsoHead {
  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 2> segments;
  std::array<Elf64_Dyn, 10> dynamic;
  std::array<Elf64_Sym, kSymbols> symbols;
  /// The numbers of buckets and of symbols, the one bucket, and its chain.
  std::array<uint32_t, 3 + kSymbols> hash;
  std::array<VdsoVersion, 2> versions;  ///< the library itself, and that of every function
  std::array<Elf64_Versym, kSymbols> symbol_versions;
};

/// A vDSO to stand in for the kernel's, in whole words. Each of its functions is a system call, so
/// neither reading the clock nor looking for them depends on the kernel or on the time.
std::string fixed_vdso() {
  VdsoHead head{};
  Assembler code(sizeof head);
  std::string names(1, '\0');
  for (const uint16_t number : {uint16_t{1}, uint16_t{2}}) {
    const bool is_base = number == 1;
    const std::string_view name = is_base ? kLibraryName : kVersionName;
    head.versions[number - 1U] = {{.vd_version = VER_DEF_CURRENT,
                                   .vd_flags = is_base ? uint16_t{VER_FLG_BASE} : uint16_t{0},
                                   .vd_ndx = number,
                                   .vd_cnt = 1,
                                   .vd_hash = elf_hash(name),
                                   .vd_aux = offsetof(VdsoVersion, name),
                                   .vd_next = is_base ? uint32_t{sizeof(VdsoVersion)} : 0},
                                  {.vda_name = static_cast<uint32_t>(names.size())}};
    names.append(name) += '\0';
  }
  head.hash = {1, kSymbols, kSymbols - 1};
  for (uint32_t index = 1; index < kSymbols; ++index) {
    const VdsoFunction& function = kVdsoFunctions[index - 1];
    const uint64_t start = code.here();
    code.set(Rax, function.call);
    code.system_call();
    code.append("\xc3");  // RET
    head.symbols[index] = {static_cast<uint32_t>(names.size()),
                           ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                           STV_DEFAULT,
                           1,
                           start,
                           code.here() - start};
    head.hash[3 + index] = index - 1;
    head.symbol_versions[index] = head.versions.back().definition.vd_ndx;
    names.append(function.name) += '\0';
  }
  head.dynamic = {{{DT_SONAME, {1}},
                   {DT_HASH, {offsetof(VdsoHead, hash)}},
                   {DT_STRTAB, {code.here()}},
                   {DT_STRSZ, {names.size()}},
                   {DT_SYMTAB, {offsetof(VdsoHead, symbols)}},
                   {DT_SYMENT, {sizeof(Elf64_Sym)}},
                   {DT_VERDEF, {offsetof(VdsoHead, versions)}},
                   {DT_VERDEFNUM, {head.versions.size()}},
                   {DT_VERSYM, {offsetof(VdsoHead, symbol_versions)}}}};
  code.append(names);
  code.align(sizeof(uint64_t));

  constexpr uint64_t kDynamic = offsetof(VdsoHead, dynamic);
  head.segments = {{{PT_LOAD, PF_R | PF_X, 0, 0, 0, code.here(), code.here(), 4096},
                    {PT_DYNAMIC, PF_R, kDynamic, kDynamic, kDynamic, sizeof head.dynamic,
                     sizeof head.dynamic, sizeof(uint64_t)}}};
  head.header = elf_header(ET_DYN, EM_X86_64, 2);
  return std::string(reinterpret_cast<const char*>(&head), sizeof head) + code.bytes();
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
