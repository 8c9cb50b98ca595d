#include "harness/base/text_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "harness/base/error.hpp"
#include "harness/base/file.hpp"
#include "harness/base/out_of_memory.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr uint64_t kLargestText = uint64_t{1} << 30U;
constexpr uint64_t kLongestTextLine = uint64_t{16} << 20U;
constexpr uint64_t kMostTextLines = 20'000'000;
constexpr size_t kTextChunk = 64 * 1024;

/// Refuses a file that is beyond the limits, as its bytes arrive.
class TextLimits {
 public:
  TextLimits(const std::string& path, const std::string& remedy) : path_(path), remedy_(remedy) {}

  void check_size(uint64_t size) const {
    if (size > kLargestText) refuse(quote(path_) + " is larger than 1 GiB");
  }

  void check_lines(std::string_view bytes) {
    if (!is_json_) {
      constexpr std::string_view kBlanksAndMarks("\0 \t\r\n\xef\xbb\xbf\xfe\xff", 10);
      const size_t first = bytes.find_first_not_of(kBlanksAndMarks);
      if (first != std::string_view::npos) is_json_ = bytes[first] == '{';
    }
    if (is_json_.value_or(false)) return;  // whose lines mean nothing
    for (const char byte : bytes) {
      if (byte == '\n' || byte == '\r') {
        ++(byte == '\n' ? line_feeds_ : returns_);
        length_ = 0;
      } else if (++length_ > kLongestTextLine) {
        refuse("line " + std::to_string(lines() + 1) + " of " + quote(path_) +
               " is longer than 16 MiB");
      }
    }
    if (lines() > kMostTextLines) {
      refuse(quote(path_) + " has more than " + plural(kMostTextLines, "line"));
    }
  }

 private:
  [[nodiscard]] uint64_t lines() const { return std::max(line_feeds_, returns_); }
  [[noreturn]] void refuse(const std::string& problem) const {
    throw Error(problem + ", the most that harness reads", remedy_);
  }

  const std::string& path_;
  const std::string& remedy_;
  std::optional<bool> is_json_;
  uint64_t line_feeds_ = 0;
  uint64_t returns_ = 0;
  uint64_t length_ = 0;
};

[[noreturn]] void cannot_read_text(const std::string& path, const std::string& remedy) {
  const int number = errno;
  throw Error("cannot read " + quote(path) + ": " + errno_text(number), remedy);
}

}  // namespace

std::string read_text(int descriptor, const std::string& path, const std::string& remedy) {
  constexpr int kBadInput = 2;
  explain_lack_of_memory(kBadInput);
  TextLimits limits(path, remedy);
  struct stat status{};
  const bool has_size = ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  const uint64_t size = has_size ? static_cast<uint64_t>(status.st_size) : 0;
  limits.check_size(size);

  std::string bytes;
  bytes.reserve(kTextChunk);  // so that doubling ends at the limit
  std::string chunk(kTextChunk, '\0');
  for (;;) {
    const ssize_t got = ::read(descriptor, chunk.data(), chunk.size());
    if (got == 0) break;
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) cannot_read_text(path, remedy);
    const std::string_view more(chunk.data(), static_cast<size_t>(got));
    limits.check_size(bytes.size() + more.size());
    limits.check_lines(more);
    // Room for all is taken only once the file has shown that it has lines.
    if (bytes.size() > kLongestTextLine && bytes.capacity() < size) {
      std::string whole;
      whole.reserve(static_cast<size_t>(size));
      whole += bytes;
      bytes.swap(whole);
    }
    bytes += more;
  }
  return plain_text(std::move(bytes));
}

std::string read_text_file(const std::string& path, const std::string& remedy) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) cannot_read_text(path, remedy);
  return read_text(file.get(), path, remedy);
}

}  // namespace harness
