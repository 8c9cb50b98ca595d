#include "harness/result/allocator.hpp"

#include <array>

#include "harness/base/error.hpp"
#include "harness/base/text.hpp"

namespace harness {
namespace {

constexpr auto kStandard = std::to_array<std::string_view>(
    {"malloc", "calloc(count, size)", "realloc(pointer, size)",
     "reallocarray(pointer, count, size)", "memalign(_, size)", "aligned_alloc(_, size)",
     "posix_memalign(out, _, size)", "valloc", "pvalloc", "_malloc_r(_, size)",
     "_calloc_r(_, count, size)", "_realloc_r(_, pointer, size)", "_memalign_r(_, _, size)"});
constexpr auto kStandardFrees = std::to_array<std::string_view>({"free", "_free_r(_, pointer)"});

constexpr auto kOthers = std::to_array<std::string_view>({"_Znwm",
                                                          "_Znam",
                                                          "_ZnwmRKSt9nothrow_t",
                                                          "_ZnamRKSt9nothrow_t",
                                                          "_ZnwmSt11align_val_t",
                                                          "_ZnamSt11align_val_t",
                                                          "_Znwj",
                                                          "_Znaj",
                                                          "_ZnwjRKSt9nothrow_t",
                                                          "_ZnajRKSt9nothrow_t",
                                                          "_ZnwjSt11align_val_t",
                                                          "_ZnajSt11align_val_t",
                                                          "__rust_alloc",
                                                          "__rust_alloc_zeroed",
                                                          "mallocx",
                                                          "mi_malloc",
                                                          "mi_malloc_aligned",
                                                          "mi_zalloc",
                                                          "tc_malloc",
                                                          "pvPortMalloc",
                                                          "k_malloc"});

[[noreturn]] void refuse(const Allocator& allocator, const std::string& problem) {
  throw Error((allocator.frees ? "--free " : "--alloc ") + quote(allocator.text) + " " + problem,
              allocator.frees ? "write NAME, 'NAME(_, pointer)', or 'NAME()' if it frees everything"
                              : "write NAME, 'NAME(_, size)', 'NAME(count, size)', "
                                "'NAME(pointer, size)' or NAME=BYTES");
}

Allocator::Argument* argument_named(Allocator& allocator, std::string_view word) {
  if (word == "pointer" || word == "ptr") return &allocator.pointer;
  if (word == "pool") return &allocator.pool;
  if (allocator.frees) return nullptr;
  if (word == "size") return &allocator.size;
  if (word == "count") return &allocator.count;
  return word == "out" ? &allocator.out : nullptr;
}

void read_arguments(Allocator& allocator, std::string_view list) {
  if (trim(list).empty()) return;
  const std::vector<std::string_view> words = split(list, ',');
  for (size_t index = 0; index < words.size(); ++index) {
    const std::string word = lower_case(trim(words[index]));
    if (word == "_") continue;
    Allocator::Argument* const argument = argument_named(allocator, word);
    if (argument == nullptr) refuse(allocator, "has the unknown word " + quote(word));
    if (argument->has_value()) refuse(allocator, "has " + quote(word) + " twice");
    if (index >= Allocator::kMaxArguments) refuse(allocator, "needs more than four arguments");
    *argument = index;
  }
}

}  // namespace

Allocator parse_allocator(std::string_view text, bool frees) {
  Allocator allocator{.is_pool = true, .frees = frees, .text = std::string(text)};
  if (printable(text) != text) refuse(allocator, "has a control character");
  const size_t equals = text.rfind('=');
  const bool is_fixed = equals != std::string_view::npos;
  if (is_fixed) {
    allocator.unit = parse_size(trim(text.substr(equals + 1))).value_or(0);
    if (allocator.unit == 0 || frees) refuse(allocator, "has a bad size of block");
  }
  text = trim(text.substr(0, equals));
  const size_t open = text.find('(');
  allocator.name = trim(text.substr(0, open));
  if (allocator.name.empty()) refuse(allocator, "names no function");
  if (open != std::string_view::npos) {
    if (!text.ends_with(')')) refuse(allocator, "lacks a ')'");
    read_arguments(allocator, text.substr(open + 1, text.size() - open - 2));
  } else if (!is_fixed) {
    (frees ? allocator.pointer : allocator.size) = 0;
  }
  if (!frees && !is_fixed && !allocator.size) refuse(allocator, "does not say which is the size");
  return allocator;
}

std::vector<Allocator> all_allocators(const std::vector<Allocator>& pools) {
  std::vector<Allocator> all;
  all.reserve(kStandard.size() + kStandardFrees.size() + pools.size());
  for (const std::string_view text : kStandard) all.push_back(parse_allocator(text, false));
  for (const std::string_view text : kStandardFrees) all.push_back(parse_allocator(text, true));
  for (Allocator& allocator : all) allocator.is_pool = false;
  all.insert(all.end(), pools.begin(), pools.end());
  return all;
}

std::span<const std::string_view> other_allocators() { return kOthers; }

}  // namespace harness
