#include "harness/analysis/symbols/probed_file.hpp"

#include <sys/mman.h>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"
#include "harness/binary/probe_section.hpp"

namespace harness {

std::optional<ProbeTable> probe_table_of(const ElfFile& elf, const std::string& path) {
  const std::optional<std::string_view> text = probe_section_of(elf);
  return text ? std::optional(read_probe_table(*text, path)) : std::nullopt;
}

std::optional<ProbeTable> probes_in(const ElfFile& elf, const std::string& path) {
  std::optional<ProbeTable> table = probe_table_of(elf, path);
  if (table && elf.stripped())
    throw Error(quote(path) + " has been stripped of its functions' names",
                "name the file that harness instrument wrote; with collect --elf, it reads this "
                "one's reports");
  return table;
}

ElfFile without_probes(ElfFile elf, const std::string& path) {
  const std::optional<ProbeTable> table = probe_table_of(elf, path);
  if (!table) return elf;
  std::string image(elf.image());
  for (const auto& [address, bytes] : table->replaced) {
    const std::string_view place = elf.bytes_at(address);
    if (place.size() < bytes.size() || place.empty()) continue;
    image.replace(static_cast<size_t>(place.data() - elf.image().data()), bytes.size(), bytes);
  }
  const Descriptor copy(::memfd_create("harness-image", MFD_CLOEXEC));
  std::optional<ElfFile> restored;
  if (copy && write_all(copy.get(), image))
    restored = ElfFile::open("/proc/self/fd/" + std::to_string(copy.get()));
  if (!restored) throw_system_error("make a copy of the program without its probes");
  return std::move(*restored);
}

}  // namespace harness
