// The functions: vdso(7). The layout: the System V ABI, chapter 5, and for versions the Linux
// Standard Base, "Symbol Versioning".

#include "backends/native/fixed_vdso.hpp"

#include <elf.h>
#include <sys/syscall.h>

#include <array>
#include <string_view>

#include "backends/native/cache/assembler.hpp"
#include "harness/binary/elf_header.hpp"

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

}  // namespace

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

}  // namespace harness::native
