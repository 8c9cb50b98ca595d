#include "harness/binary/reservations.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <map>

#include "harness/base/text.hpp"

namespace harness {
namespace {

using Use = Reservation::Use;

/// Two symbols that bound an area. Leading underscores and case do not matter, nor does the order.
struct Bounds {
  Use use;
  std::string_view one;
  std::string_view other;
};

constexpr auto kBounds = std::to_array<Bounds>({
    {Use::Stack, "stackbottom", "stacktop"},  // Raspberry Pi, whose StackLimit ends the heap
    {Use::Stack, "stacklimit", "stacktop"},   // CMSIS
    {Use::Stack, "stack_end", "stack"},       // Xilinx, whose .stack has the other modes' too
    {Use::Stack, "stack_bottom", "stack_top"},
    {Use::Stack, "stack_limit", "stack_top"},
    {Use::Stack, "stack_start", "stack_end"},
    {Use::Stack, "stack_start__", "stack_end__"},
    {Use::Stack, "main_stack_base__", "main_stack_end__"},  // ChibiOS
    {Use::Stack, "sstack", "estack"},                       // Microchip
    {Use::Stack, "cstack$$base", "cstack$$limit"},          // IAR
    {Use::Stack, "stack$$base", "stack$$limit"},            // armlink
    {Use::Heap, "heap$$base", "heap$$limit"},
    {Use::Heap, "heapbase", "heaplimit"},
    {Use::Heap, "heap_start", "heap_end"},
    {Use::Heap, "heap_start", "heap_limit"},
    {Use::Heap, "heap_start__", "heap_end__"},
    {Use::Heap, "heap_base", "heap_limit"},
    {Use::Heap, "pvheapstart", "pvheaplimit"},  // NXP
    {Use::Heap, "sheap", "eheap"},
});

struct Array {
  Use use;
  std::string_view name;
};

/// Symbols whose own extent is the area; first the one that `main` runs on.
constexpr auto kArrays = std::to_array<Array>({
    {Use::Stack, "Stack_Mem"},  // the start-up files for Arm's assembler
    {Use::Heap, "Heap_Mem"},
    {Use::Stack, "STACK"},  // armlink's symbols for their input sections
    {Use::Heap, "HEAP"},
    {Use::Stack, "z_main_stack"},  // Zephyr
    {Use::Stack, "z_interrupt_stacks"},
    {Use::Stack, "z_idle_stacks"},
});

std::string bare_name(std::string_view name) {
  return lower_case(name.substr(std::min(name.find_first_not_of("._"), name.size())));
}

/// What a section is for, by the words of its name: ".stack1_dummy", "._user_heap_stack".
std::optional<Use> use_of_section(const Section& section) {
  // Clang's and GCC's sections for one variable end in its name.
  if (starts_with_any(section.name, {".bss.", ".data.", ".sbss.", ".sdata.", ".tbss."}))
    return std::nullopt;
  if (section.executable() || section.per_thread() || section.name.starts_with(".note") ||
      section.name == ".stack_sizes")
    return std::nullopt;
  const std::string name = lower_case(section.name);
  // ESP-IDF's only marks an address, and Zephyr's are lists of kernel objects.
  if (name.ends_with("_area") || contains(name, "heap_start")) return std::nullopt;
  const bool stack = contains(name, "stack");
  const bool heap = contains(name, "heap") || name == ".sysmem";  // TI
  if (!stack && !heap) return std::nullopt;
  return stack && heap ? Use::Both : stack ? Use::Stack : Use::Heap;
}

class Finder {
 public:
  Finder(const std::vector<Section>& sections, const std::vector<Symbol>& symbols)
      : sections_(sections) {
    for (const Symbol& symbol : symbols) {
      if (symbol.section == SHN_UNDEF || symbol.type == STT_FILE || symbol.type == STT_FUNC)
        continue;
      const bool is_word = symbol.name == "STACK" || symbol.name == "HEAP";
      if (symbol.size > 0 && is_word == (symbol.type == STT_SECTION) &&
          find_by(kArrays, &Array::name, symbol.name) != nullptr) {
        arrays_.emplace(symbol.name, &symbol);
      }
      if (symbol.type == STT_OBJECT && symbol.size > 0) {
        if (symbol.section < sections.size()) variables_.push_back(&symbol);
      } else if (contains_any(symbol.name, {"tack", "TACK", "eap", "EAP"})) {
        // Xilinx's sbrk has local labels with the names of the script's global symbols.
        const Symbol*& mark = marks_[bare_name(symbol.name)];
        if (mark == nullptr || (mark->binding == STB_LOCAL && symbol.binding != STB_LOCAL))
          mark = &symbol;
      }
    }
  }

  std::vector<Reservation> find() && {
    // ESP-IDF's heap is what is left of several memories, and its symbols do not bound it.
    const bool is_esp = find_by(sections_, &Section::name, ".dram0.bss") != nullptr;
    for (const Bounds& bounds : kBounds) {
      if (!is_esp || bounds.use != Use::Heap) add_between(bounds);
    }
    for (const Array& array : kArrays) {
      const auto found = arrays_.find(array.name);
      if (found == arrays_.end()) continue;
      add({array.use, found->second->address, found->second->size, 0, std::string(array.name)});
    }
    for (const auto& [name, base] : marks_) add_mode_stack(name, *base);
    for (const Section& section : sections_) {
      if (!section.allocated() || section.size == 0) continue;
      if (const std::optional<Use> use = use_of_section(section)) add_section(section, *use);
    }
    add_below_top();
    return std::move(found_);
  }

 private:
  [[nodiscard]] const Symbol* mark(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) {
      if (const auto found = marks_.find(name); found != marks_.end()) return found->second;
    }
    return nullptr;
  }

  [[nodiscard]] const Symbol* size_mark(Use use) const {
    return use == Use::Stack ? mark({"min_stack_size", "stack_size", "stack_size__", "stacksize"})
                             : mark({"min_heap_size", "heap_size", "heap_size__", "heapsize"});
  }

  [[nodiscard]] bool has(Use use) const {
    return find_by(found_, &Reservation::use, use) != nullptr;
  }

  static bool overlap(uint64_t start, uint64_t size, uint64_t other, uint64_t other_size) {
    return other_size > 0 && (start - other < other_size || other - start < size);
  }

  /// An area lies in one section or in none, and holds no variable; in its own section, one array.
  void add(Reservation area) {
    if (area.size == 0 || area.address + area.size < area.address) return;
    for (const Reservation& other : found_) {
      if (overlap(area.address, area.size, other.address, other.size)) return;
    }
    for (const Section& section : sections_) {
      if (!section.allocated() || section.per_thread() ||
          !overlap(area.address, area.size, section.address, section.size)) {
        continue;
      }
      if (area.address < section.address || section.executable() ||
          area.address + area.size > section.address + section.size) {
        return;
      }
      area.section = section.index;
    }
    const auto is_inside = [&](const Symbol* variable) {
      return variable->section == area.section && variable->size != area.size &&
             overlap(area.address, area.size, variable->address, variable->size);
    };
    const ptrdiff_t most = area.section != 0 && use_of_section(sections_[area.section]) ? 1 : 0;
    if (std::ranges::count_if(variables_, is_inside) > most) return;
    const Symbol* const size = size_mark(area.use);
    area.is_stated = size != nullptr && size->address == area.size;
    found_.push_back(std::move(area));
  }

  void add_between(const Bounds& bounds) {
    const Symbol* low = mark({bounds.one});
    const Symbol* high = mark({bounds.other});
    if (low == nullptr || high == nullptr || has(bounds.use)) return;
    if (low->address > high->address) std::swap(low, high);
    add({bounds.use, low->address, high->address - low->address, 0,
         std::string(low->name) + " to " + std::string(high->name)});
  }

  /// IAR has a block for the stack of each further mode or task: IRQ_STACK, PROC_STACK.
  void add_mode_stack(const std::string& name, const Symbol& base) {
    if (!name.ends_with("_stack$$base")) return;
    const Symbol* const limit = mark({name.substr(0, name.rfind('$')) + "$limit"});
    if (limit == nullptr || limit->address < base.address) return;
    add({Use::Stack, base.address, limit->address - base.address, 0, std::string(base.name)});
  }

  /// What symbols have not yet claimed of it. STM32Cube's one section holds the two least sizes.
  void add_section(const Section& section, Use use) {
    const uint64_t end = section.address + section.size;
    const Symbol* const stack = size_mark(Use::Stack);
    if (use == Use::Both && stack != nullptr && stack->address <= section.size) {
      add({Use::Stack, end - stack->address, stack->address, 0, std::string(stack->name)});
      const Symbol* const heap = size_mark(Use::Heap);
      if (heap != nullptr && heap->address <= section.size - stack->address) {
        add({Use::Heap, end - stack->address - heap->address, heap->address, 0,
             std::string(heap->name)});
        return;
      }
      use = Use::Heap;
    }
    std::map<uint64_t, uint64_t> taken = {{end, end}};
    for (const Reservation& area : found_) {
      if (area.section == section.index) taken[area.address] = area.address + area.size;
    }
    constexpr uint64_t kMostAlignment = 64;
    uint64_t start = section.address;
    for (const auto& [next, after] : taken) {
      if (taken.size() == 1 || next - start >= kMostAlignment) {
        add({use, start, next - start, 0, std::string(section.name)});
      }
      start = after;
    }
  }

  /// A script may give only the top of the stack and its size.
  void add_below_top() {
    const Symbol* const top = mark({"estack", "stacktop", "stack_top", "vstacktop", "stack"});
    const Symbol* const size = size_mark(Use::Stack);
    if (top == nullptr || size == nullptr || has(Use::Stack) || has(Use::Both)) return;
    if (size->section != Symbol::kAbsolute || size->address > top->address) return;
    add({Use::Stack, top->address - size->address, size->address, 0,
         std::string(size->name) + " below " + std::string(top->name)});
  }

  const std::vector<Section>& sections_;
  std::map<std::string, const Symbol*, std::less<>> marks_;
  std::map<std::string_view, const Symbol*> arrays_;
  std::vector<const Symbol*> variables_;
  std::vector<Reservation> found_;
};

}  // namespace

bool Reservation::is_minimum() const {
  const std::string name = bare_name(evidence);
  return name.starts_with("min_") || name == "user_heap_stack";
}

std::vector<Reservation> find_reservations(const std::vector<Section>& sections,
                                           const std::vector<Symbol>& symbols) {
  std::vector<Reservation> areas = Finder(sections, symbols).find();
  std::ranges::sort(areas, {}, &Reservation::address);
  return areas;
}

std::vector<Reservation> measured_reservations(const std::vector<Section>& sections) {
  std::vector<Reservation> areas;
  for (const Section& section : sections) {
    if (section.allocated() || section.address == 0 || section.size == 0) continue;
    if (const std::optional<Use> use = use_of_section(section)) {
      areas.push_back({*use, section.address, section.size, 0, std::string(section.name), true});
    }
  }
  return areas;
}

Reservations reservations_of(const ElfFile& elf) {
  Reservations main;
  // The areas that symbols bound are found first, and are more exact than a whole section.
  for (const Reservation& area : Finder(sections_of(elf), symbols_of(elf)).find()) {
    if (area.use != Use::Heap && !main.stack) main.stack = area;
    if (area.use != Use::Stack && !main.heap) main.heap = area;
  }
  return main;
}

}  // namespace harness
