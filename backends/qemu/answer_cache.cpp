#include "backends/qemu/answer_cache.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>

#include "backends/qemu/emulator.hpp"
#include "harness/base/checksum.hpp"
#include "harness/base/installation.hpp"
#include "harness/base/text.hpp"
#include "harness/base/workspace.hpp"

namespace harness::qemu {
namespace {

/// The change time is in it because a copy can be given the size and modification time of the file
/// that it overwrites.
std::string identity_of_files(const std::vector<std::string>& files) {
  std::string identity;
  for (const std::string& path : files) {
    struct stat status{};
    ::stat(path.c_str(), &status);
    identity += fmt::format("{} {} {} {}.{} {}.{}\n", status.st_dev, status.st_ino, status.st_size,
                            status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec,
                            status.st_ctim.tv_nsec);
  }
  return identity;
}

}  // namespace

// An entry is one checksum of the identity and the answer, and then the answer. So one that is out
// of date and one that is damaged are both ignored.
std::string cached_answer(const std::vector<std::string>& files, const std::string& question,
                          const std::function<std::string()>& ask) {
  const std::string cache = cache_folder();
  if (cache.empty()) return ask();
  const std::string path =
      cache + "/answers/" + Checksum().add(join(files, "\n")).add(question).text();
  const std::string identity = identity_of_files(files);
  const auto entry_for = [&](const std::string& answer) {
    return Checksum().add(identity).add(answer).text() + "\n" + answer;
  };
  const std::string entry = read_file(path).value_or("");
  if (std::string kept = entry.substr(entry.find('\n') + 1); entry == entry_for(kept)) return kept;

  std::string answer = ask();
  // A script or another wrapper may start a different emulator each time.
  if (answer.empty() || exports_plugin_api(files.front()) != true) return answer;
  std::error_code ignored;
  std::filesystem::create_directories(folder_of(path), ignored);
  try {
    write_new_file(path, entry_for(answer));
  } catch (const Error&) {
    return answer;  // the next run asks again
  }
  return answer;
}

}  // namespace harness::qemu
