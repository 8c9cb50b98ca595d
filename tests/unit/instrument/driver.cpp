// usage: interpose_driver INPUT OUTPUT < addresses in hexadecimal
//
// Each function's tag is its place in the list. Prints a line for each refusal, and for each
// wrapper that is read back from the output.

#include <sys/stat.h>

#include <cinttypes>
#include <cstdio>

#include "harness/base/error.hpp"
#include "harness/instrument/interpose.hpp"
#include "harness/trace/interposition.hpp"

namespace {

bool save(const char* path, const std::string& image) {
  FILE* const file = std::fopen(path, "wb");
  if (file == nullptr) return false;
  const bool written = std::fwrite(image.data(), 1, image.size(), file) == image.size();
  return std::fclose(file) == 0 && written && chmod(path, S_IRWXU) == 0;
}

int run(const char* input, const char* output) {
  std::vector<harness::instrument::Interposed> functions;
  for (uint64_t address = 0; std::scanf("%" SCNx64, &address) == 1;) {
    functions.push_back({address, functions.size()});
  }
  const auto [image, refusals] = harness::instrument::interpose(input, functions);
  for (const auto& refusal : refusals) {
    std::printf("refused %" PRIu64 " %s\n", refusal.tag, refusal.reason.c_str());
  }
  const auto copy = save(output, image) ? harness::ElfFile::open(output) : std::nullopt;
  if (!copy) return 1;
  for (const harness::trace::Wrapper& row : harness::trace::read_wrappers(*copy)) {
    std::printf("wrapped");
    for (const uint64_t field : {row.tag, row.function, row.start, row.moved, row.end, row.frame,
                                 row.on_entry, row.on_return}) {
      std::printf(" %" PRIu64, field);
    }
    std::printf("\n");
  }
  return 0;
}

}  // namespace

int main(int count, char** words) {
  try {
    return count == 3 ? run(words[1], words[2]) : 2;
  } catch (const harness::Error& error) {
    std::fprintf(stderr, "%s\n", error.cause().c_str());
    return 2;
  }
}
