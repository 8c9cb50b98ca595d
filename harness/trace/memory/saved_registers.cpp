#include "harness/trace/memory/saved_registers.hpp"

namespace harness::trace {

void SavedRegisters::store(uint64_t address, uint64_t size, Site site) {
  for (uint64_t word = address; word + kWord <= address + size && word < pointer_; word += kWord) {
    written_.set(static_cast<size_t>((pointer_ - word - 1) / kWord));
  }
  while (words_ < written_.size() && written_[words_]) ++words_;
  stack_->reach(pointer_ - kWord * words_, site);
}

}  // namespace harness::trace
