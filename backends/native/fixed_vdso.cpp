// The functions: vdso(7). The layout: the System V ABI, chapter 5.

#include "backends/native/fixed_vdso.hpp"

#include <elf.h>
#include <sys/syscall.h>

#include <array>
#include <string_view>

#include "backends/native/cache/assembler.hpp"

namespace harness::native {
namespace {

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

/// The code and then the names follow it.
struct VdsoHead {
  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 2> segments;
  std::array<Elf64_Dyn, 7> dynamic;
  std::array<Elf64_Sym, kSymbols> symbols;
  /// The numbers of buckets and of symbols, the one bucket, and its chain.
  std::array<uint32_t, 3 + kSymbols> hash;
};

}  // namespace

std::string fixed_vdso() {
  VdsoHead head{};
  Assembler code(sizeof head);
  std::string names("\0linux-vdso.so.1\0", 17);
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
    names.append(function.name) += '\0';
  }
  head.dynamic = {{{DT_SONAME, {1}},
                   {DT_HASH, {offsetof(VdsoHead, hash)}},
                   {DT_STRTAB, {code.here()}},
                   {DT_STRSZ, {names.size()}},
                   {DT_SYMTAB, {offsetof(VdsoHead, symbols)}},
                   {DT_SYMENT, {sizeof(Elf64_Sym)}}}};
  code.append(names);
  code.align(sizeof(uint64_t));

  constexpr uint64_t kDynamic = offsetof(VdsoHead, dynamic);
  head.segments = {{{PT_LOAD, PF_R | PF_X, 0, 0, 0, code.here(), code.here(), 4096},
                    {PT_DYNAMIC, PF_R, kDynamic, kDynamic, kDynamic, sizeof head.dynamic,
                     sizeof head.dynamic, sizeof(uint64_t)}}};
  head.header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_DYN,
      .e_machine = EM_X86_64,
      .e_version = EV_CURRENT,
      .e_phoff = offsetof(VdsoHead, segments),
      .e_ehsize = sizeof(Elf64_Ehdr),
      .e_phentsize = sizeof(Elf64_Phdr),
      .e_phnum = 2};
  return std::string(reinterpret_cast<const char*>(&head), sizeof head) + code.bytes();
}

}  // namespace harness::native
