#include <gmock/gmock.h>

#include <random>

#include "harness/base/error.hpp"
#include "harness/base/zero_pages.hpp"
#include "harness/binary/executable.hpp"
#include "harness/binary/function_table.hpp"
#include "harness/binary/libraries.hpp"
#include "harness/binary/symbol_name.hpp"
#include "harness/trace/code_map.hpp"
#include "tests/support/scratch.hpp"

namespace harness {
namespace {

using test::build_path;
using testing::ElementsAre;

uint64_t address_of(const std::string& name, const std::string& path) {
  for (const CodeSymbol& symbol : ElfFile::open(path).value().code_symbols()) {
    if (symbol.name == name) return symbol.address;
  }
  throw std::runtime_error("no symbol " + name);
}

TEST(SymbolName, PlainNames) {
  EXPECT_EQ(plain_name("fir.constprop.0"), "fir");
  EXPECT_EQ(plain_name("_ZN3dsp3firIfEET_PKS1_"), "dsp::fir");
  EXPECT_EQ(plain_name("_ZNK6Matrix4sizeB5cxx11Ev"), "Matrix::size");
  EXPECT_EQ(plain_name("_ZN12_GLOBAL__N_14stepEPFviE.isra.0"), "step");
  EXPECT_EQ(plain_name("_ZN6MatrixclEii"), "Matrix::operator()");
  EXPECT_EQ(plain_name("_ZltRK1AS1_"), "operator<");
}

TEST(SymbolName, MatchesWholeNamesOnly) {
  EXPECT_TRUE(names_symbol("fir", "fir.part.0"));
  EXPECT_TRUE(names_symbol("dsp::fir<float>", "_ZN3dsp3firIfEET_PKS1_"));
  EXPECT_FALSE(names_symbol("dsp::fir<int>", "_ZN3dsp3firIfEET_PKS1_"));
  EXPECT_FALSE(names_symbol("fir", "fir2"));
  EXPECT_FALSE(names_symbol("fir", "_ZN3dsp3firIfEET_PKS1_"));
  EXPECT_FALSE(names_symbol("A::f", "_ZThn8_N1A1fEv")) << "a thunk";
}

TEST(FunctionTable, SymbolsComeFirstAndTheRestFillGaps) {
  const FunctionTable table(
      {{"f", 100, 20}, {"inner_label", 110, 0}, {"f.cold", 300, 10}, {"label", 400, 0}},
      {{100, 200}, {200, 350}});
  EXPECT_EQ(table.find(99), nullptr);
  EXPECT_EQ(table.find(115)->function, 100U);
  EXPECT_EQ(table.find(120), nullptr);
  EXPECT_EQ(table.find(299)->function, 200U);
  EXPECT_EQ(table.find(305)->function, 100U);
  EXPECT_EQ(table.find(401)->function, 400U);
}

TEST(UnwindIndex, KnowsWhereFunctionsStart) {
  for (const std::string target : {"x86_64", "aarch64", "armv7", "riscv64"}) {
    const std::string path = build_path("tests/programs/functions-" + target);
    EXPECT_THAT(
        indexed_functions(ElfFile::open(path).value()),
        testing::Contains(testing::Field(&AddressRange::start, address_of("_Z7catchesv", path))))
        << target;
  }
}

TEST(CodeMap, FollowsMappingsAsTheyChange) {
  const std::string path = build_path("tests/programs/library-aarch64");
  const uint64_t entry = 0x50000 + address_of("library_work", path);
  const ZeroPages<trace::RegionTable> book;
  trace::CodeMap map(InstructionSet::Aarch64, {"library_work"}, *book);
  const auto locate = [&](uint64_t address) {
    const std::array<uint8_t, 4> bytes{};
    return map.locate(std::vector<isa::RawInstruction>{{address, bytes}});
  };
  map.map(0x50000, 0x60000, path, 0);
  map.unmap(0x50000, 0x50010);
  map.unmap(0x58000, 0x59000);
  EXPECT_EQ(locate(entry).watched_entry, entry);
  EXPECT_EQ(locate(entry + 8).function, entry);
  EXPECT_FALSE(map.covers(0x58000));
  EXPECT_TRUE(map.covers(0x59000));
  map.map(0x40000, 0x51000, "", 0);
  EXPECT_EQ(locate(entry), trace::Place{});
}

TEST(Executable, FollowsInterpreterLinesAsTheKernelDoes) {
  const test::Scratch scratch;
  const std::string inner = scratch.write_executable("inner", "#! /bin/sh  -e -u \n");
  const std::string outer = scratch.write_executable("outer", "#!" + inner);
  const Executable program = resolve_executable(outer, {"zero", "one"}, PlainText::Refuse);
  EXPECT_EQ(program.path, "/bin/sh");
  EXPECT_THAT(program.arguments, ElementsAre("/bin/sh", "-e -u", inner, outer, "one"));
  EXPECT_THROW(resolve_executable(scratch.write_executable("text", "ls\n"), {}, PlainText::Refuse),
               Error);
}

TEST(Libraries, AreClosedUnlessMoreCodeMayBeLoaded) {
  const LibrarySearch search{"/usr/riscv64-linux-gnu", "riscv64-linux-gnu", ""};
  const LoadedFiles loads =
      files_loaded_with(build_path("tests/programs/functions-riscv64"), search);
  EXPECT_THAT(loads.paths, testing::Contains(testing::EndsWith("/libstdc++.so.6")));
  EXPECT_FALSE(loads.closed);
  EXPECT_TRUE(files_loaded_with(build_path("tests/programs/loop-riscv64"), search).closed);
}

// Under the sanitizers, this shows that damage is never read past.
TEST(ElfFile, DamageIsSurvived) {
  const test::Scratch scratch;
  const std::string whole = read_file(build_path("tests/programs/functions-armv7")).value();
  std::mt19937 random(1);
  int opened = 0;
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    for (int flip = 0; flip < 20; ++flip) {
      const size_t near_an_end = random() % 1500;
      bytes[flip % 2 == 0 ? near_an_end : bytes.size() - 1 - near_an_end] =
          static_cast<char>(random());
    }
    const std::optional<ElfFile> elf = ElfFile::open(scratch.write("damaged", bytes));
    if (!elf) continue;
    ++opened;
    const FunctionTable table(elf->code_symbols(), indexed_functions(*elf));
    EXPECT_LE(elf->interpreter().size() + elf->build_id().size(), 3 * bytes.size());
  }
  EXPECT_GT(opened, 200);
}

}  // namespace
}  // namespace harness
