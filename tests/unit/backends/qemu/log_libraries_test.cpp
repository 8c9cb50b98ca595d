#include "backends/qemu/log_modules.hpp"

#include <elf.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>

#include "tests/support/scratch.hpp"

namespace harness::qemu {
namespace {

class LibraryLayout : public testing::Test {
 protected:
  static constexpr uint64_t kBias = 0x7000'0000;
  const uint64_t page = ::sysconf(_SC_PAGESIZE);
  const test::Scratch scratch;
  LibraryFinder finder;

  /// Code starts in page 1. Data straddles pages 6 and 7 of the file, which are 7 and 8 in memory,
  /// and its zeroed part reaches into page 12.
  std::string open_library(const std::string& name, uint64_t code_pages) {
    const std::array<Elf64_Phdr, 2> segments = {
        {{PT_LOAD, PF_R | PF_X, page, page, page, code_pages * page - 8, code_pages * page - 8,
          page},
         {PT_LOAD, PF_R | PF_W, 7 * page - 16, 8 * page - 16, 0, 32, 4 * page + 32, page}}};
    Elf64_Ehdr header{};
    std::memcpy(header.e_ident, ELFMAG "\2\1\1", SELFMAG + 3);
    header.e_type = ET_DYN;
    header.e_machine = EM_X86_64;
    header.e_version = EV_CURRENT;
    header.e_phoff = header.e_ehsize = sizeof header;
    header.e_phentsize = sizeof(Elf64_Phdr);
    header.e_phnum = segments.size();
    std::string bytes(8 * page, '\0');
    std::memcpy(bytes.data(), &header, sizeof header);
    std::memcpy(&bytes[sizeof header], segments.data(), sizeof segments);
    const std::string path = scratch.write(name, bytes);
    finder.add_open(path);
    return std::filesystem::canonical(path);
  }

  MapCall pages(uint64_t first, uint64_t count, uint64_t first_in_file) const {
    return {.address = kBias + first * page,
            .length = count * page,
            .is_fixed = true,
            .is_private_file = true,
            .descriptor = "3",
            .offset = first_in_file * page};
  }

  LibraryFinder::Found load(uint64_t code_pages, uint64_t data_pages) {
    MapCall code = pages(1, code_pages, 1);
    code.executable = true;
    finder.add_mapping(code);
    MapCall data = pages(7, data_pages, 6);
    data.writable = true;
    return finder.add_mapping(data).value_or(LibraryFinder::Found{});
  }
};

TEST_F(LibraryLayout, IsFoundAmongOthersWithOrWithoutItsZeroedPages) {
  const std::string as_glibc = open_library("two", 2);
  const std::string as_musl = open_library("three", 3);
  open_library("four", 4);
  EXPECT_THAT(load(2, 2), testing::FieldsAre(as_glibc, kBias));
  EXPECT_THAT(load(3, 6), testing::FieldsAre(as_musl, kBias));
  EXPECT_FALSE(finder.has_missed());
}

TEST_F(LibraryLayout, IsMissedIfNoOpenedFileFits) {
  open_library("two", 2);
  EXPECT_EQ(load(2, 4).path, "");
  EXPECT_TRUE(finder.has_missed());
}

}  // namespace
}  // namespace harness::qemu
