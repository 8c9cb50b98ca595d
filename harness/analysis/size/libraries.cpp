#include "harness/analysis/size/libraries.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/analysis/size/origins.hpp"
#include "harness/analysis/size/runtime_names.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

struct KnownPaths {
  Library library;
  /// Lower-case shell patterns, each for one or more names in a row anywhere in a path.
  std::string_view patterns;
};

/// The first that fits decides. An SDK's examples are the user's, so the patterns name the folders
/// of its libraries and not its root.
constexpr auto kKnownPaths = std::to_array<KnownPaths>({
    {{kHarnessLibrary, Owner::Runtime},
     "harness/core harness/runtime harness/harness.[ch] harness/harness.[ch]pp harness/gbench.hpp "
     "harness/catch2.hpp "
     "harness/firmware.h backends/boards backends/probes"},
    {{"IAR's library", Owner::Runtime}, "arm/src/lib arm_libraries"},
    {{"Arm's library", Owner::Runtime}, "../clib/*.[cs] ../clib/*/*.[cs] ../fplib/*.[cs]"},
    {{"TI's library", Owner::Runtime}, "product/*/lib*/src ti-cgt-*/lib"},
    {{"libc", Owner::Runtime}, "avr-libc*/libc avr-libc*/libm avr-libc*/crt1 avr/lib"},
    // ST's tools generate these for the user to fill in.
    {{}, "stm32*_it.[co]* stm32*_hal_msp.[co]* stm32*_hal_timebase_*.[co]* stm32*_conf.h"},
    {{"STM32 drivers", Owner::Vendor},
     "stm32*_hal_driver stm32*_stdperiph_driver stm32[a-z]*x_*.[co] stm32[a-z]*x_*.c.o* "
     "middlewares/st"},
    {{"ESP-IDF", Owner::Vendor},
     "esp-idf*/components idf/components esp8266_rtos_sdk/components esp-idf/esp_*/libesp_*.a "
     "esp-idf/bootloader_support esp-idf/app_update esp-idf/console esp-idf/cxx esp-idf/driver "
     "esp-idf/efuse esp-idf/esp32* esp-idf/esp8266 esp-idf/espcoredump esp-idf/fatfs esp-idf/bt "
     "esp-idf/freertos esp-idf/hal esp-idf/heap esp-idf/log esp-idf/lwip esp-idf/mbedtls "
     "esp-idf/mqtt esp-idf/newlib esp-idf/nvs_* esp-idf/pthread esp-idf/riscv esp-idf/sdmmc "
     "esp-idf/soc esp-idf/spi_flash esp-idf/spiffs esp-idf/vfs esp-idf/wear_levelling "
     "esp-idf/wpa_supplicant esp-idf/xtensa esp-idf/espressif__* managed_components"},
    {{"Arduino", Owner::Vendor},
     "cores/arduino cores/esp32 cores/esp8266 cores/teensy* packages/framework-arduino* "
     "packages/*/hardware libframeworkarduino*.a"},
    {{"Zephyr", Owner::Vendor},
     "zephyr/arch zephyr/drivers zephyr/include zephyr/kernel zephyr/lib zephyr/soc zephyr/subsys "
     "zephyr/libzephyr.a modules/hal modules/hal_* modules/nrf nrfxlib"},
    {{"nRF SDK", Owner::Vendor},
     "nrf5_sdk*/components nrf5_sdk*/external modules/nrfx integration/nrfx components/libraries "
     "components/softdevice nrfx_*.[co]* nrf_*.c.o components/boards/boards.c system_nrf*.[co]*"},
    {{"Pico SDK", Owner::Vendor}, "pico-sdk/src pico-sdk/lib .pico-sdk/sdk"},
    {{"Xilinx BSP", Owner::Vendor},
     "libsrc/*/src libxil*.a xil_*.c x*ps.c x*ps_*.c ps[7u]_init.[co]* ps[7u]_cortex*/include"},
    {{"TI SDK", Owner::Vendor},
     "source/ti driverlib tivaware*/utils coresdk_*/kernel simplelink_*/kernel"},
    {{"Microchip ASF", Owner::Vendor}, "src/asf"},
    {{"MCUXpresso SDK", Owner::Vendor}, "fsl_*.[cho]*"},
    {{"Gecko SDK", Owner::Vendor}, "gecko_sdk*/platform simplicity_sdk*/platform"},
    {{"Mbed OS", Owner::Vendor}, "mbed-os"},
    {{"FreeRTOS", Owner::Vendor},
     "freertos/source freertos-kernel portable/memmang portable/gcc portable/rvds portable/iar"},
    {{"CMSIS", Owner::Vendor}, "cmsis/core cmsis/include cmsis/device libarm_cortex*_math.a"},
    {{"middleware", Owner::Vendor}, "middlewares/third_party"},
});

Library library_by_pattern(std::string_view path) {
  static const auto by_initial = [] {
    std::multimap<char, std::pair<std::string, const KnownPaths*>> all;
    for (const KnownPaths& known : kKnownPaths) {
      for (const std::string_view pattern : split(known.patterns, ' '))
        all.emplace(pattern.front(), std::pair(std::string(pattern), &known));
    }
    return all;
  }();
  std::string plain = "/" + lower_case(path);
  std::ranges::replace(plain, '\\', '/');
  const KnownPaths* best = nullptr;
  for (size_t slash = 0; slash != std::string::npos; slash = plain.find('/', slash + 1)) {
    const char* const rest = plain.c_str() + slash + 1;
    for (auto [each, end] = by_initial.equal_range(*rest); each != end; ++each) {
      const auto& [pattern, known] = each->second;
      if ((best == nullptr || known < best) &&
          ::fnmatch(pattern.c_str(), rest, FNM_PATHNAME | FNM_LEADING_DIR) == 0) {
        best = known;
      }
    }
  }
  return best != nullptr ? best->library : Library{};
}

bool is_harness_symbol(const SizeItem& item) {
  return starts_with_any(item.symbol, {"harness_", "_ZN7harness", "harness::"});
}

/// A user's file may have that name too, but then has none of the runtime's symbols.
bool may_be_harness_file(const SizeOrigin& origin) {
  return path_tail(source_or_object(origin)).starts_with("harness.");
}

/// Where both an SDK and the user's code have DWARF, a function without any is of the parts that
/// the vendor ships compiled.
bool has_sdk_with_dwarf(const SizeDetail& detail) {
  const auto has_dwarf = [&](Owner owner) {
    return std::ranges::any_of(detail.items, [&](const SizeItem& item) {
      return item.line != 0 && detail.origins[item.origin].owner == owner;
    });
  };
  return has_dwarf(Owner::Vendor) && has_dwarf(Owner::User);
}

void give_to(const Library& library, SizeOrigin& origin) {
  origin.owner = library.owner;
  if (origin.library.empty()) origin.library = library.name;
}

}  // namespace

Library library_of_source(std::string_view path) {
  const std::string_view runtime = runtime_library_of_source(path);
  return runtime.empty() ? library_by_pattern(path) : Library{runtime, Owner::Runtime};
}

Library library_of_input(std::string_view path) {
  if (is_runtime_input(path)) return {kStartUpLibrary, Owner::Runtime};
  const Library library = library_by_pattern(path);
  const bool is_installed = path.starts_with("/usr/lib") || path.starts_with("/lib/") ||
                            contains(path, "-elf/lib/") || contains(path, "-eabi/lib/");
  return library.name.empty() && is_installed ? Library{"system", Owner::Vendor} : library;
}

void assign_by_names(SizeDetail& detail) {
  constexpr Library kHarness = {kHarnessLibrary, Owner::Runtime};
  for (SizeOrigin& origin : detail.origins) {
    if (origin.owner != Owner::User || !origin.guessed) continue;
    give_to(library_of_source(source_or_object(origin)), origin);
  }
  for (const SizeItem& item : detail.items) {
    SizeOrigin& origin = detail.origins[item.origin];
    if (is_harness_symbol(item) && may_be_harness_file(origin)) give_to(kHarness, origin);
  }
  if (detail.type == "map") return;
  const bool has_sdk = has_sdk_with_dwarf(detail);
  OriginTable origins(detail.origins);
  for (SizeItem& item : detail.items) {
    const SizeOrigin& known = detail.origins[item.origin];
    if (item.line != 0 || known.owner != Owner::User) continue;
    const bool is_prebuilt = has_sdk && known.guessed && item.kind == SizeItem::Kind::Function;
    if (!is_prebuilt && !is_harness_symbol(item)) continue;
    SizeOrigin origin = is_harness_symbol(item) ? SizeOrigin{} : known;
    give_to(is_harness_symbol(item) ? kHarness : Library{"", Owner::Vendor}, origin);
    item.origin = origins.index_of(origin);
  }
}

}  // namespace harness
