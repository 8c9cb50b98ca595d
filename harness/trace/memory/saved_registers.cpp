#include "harness/trace/memory/saved_registers.hpp"

#include <bit>

namespace harness::trace {

void SavedRegisters::store(uint64_t address, uint64_t size, Site site) {
  for (uint64_t word = address; word + kWord <= address + size && word < pointer_; word += kWord) {
    written_ |= uint64_t{1} << ((pointer_ - word - 1) / kWord);
  }
  stack_->reach(pointer_ - kWord * static_cast<uint64_t>(std::countr_one(written_)), site);
}

}  // namespace harness::trace
