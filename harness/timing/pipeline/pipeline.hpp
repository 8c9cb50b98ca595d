#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "harness/timing/core_models.hpp"
#include "harness/timing/pipeline/decoded_code.hpp"

namespace harness::timing {

/// Times a stream of instructions by issue width, execution units, the window of an out-of-order
/// core, and dependencies through registers and memory. Nothing misses or is mispredicted.
class Pipeline {
 public:
  Pipeline(const PipelineShape& shape, const PipelineTraits& traits);

  /// The cycles by which an instruction that ends at `next_address` lengthens the stream.
  double run(const Decoded& decoded, uint64_t next_address);

  /// The last instruction was a branch, and is taken.
  void take_branch();

  /// Lets all that is in flight finish, before a stream that has nothing to do with it.
  void drain();

 private:
  using Ticks = int64_t;
  static constexpr Ticks kCycle = 2520;  ///< divisible by any number of units up to 10

  struct Value {
    Ticks ready = 0;
    uint32_t version = 0;  ///< tells it from the other values that its register has held
    uint8_t bypass = 0;
  };
  struct Stored {
    uint64_t address = 0;
    Ticks ready = 0;
  };

  [[nodiscard]] uint64_t address_of(const PipelineOperation& operation,
                                    uint64_t next_address) const;
  [[nodiscard]] Ticks operands_ready(const PipelineOperation& operation) const;
  Ticks issue_in_order(const PipelineOperation& operation, Ticks ready, Ticks slots);
  Ticks issue_out_of_order(const PipelineOperation& operation, Ticks ready, Ticks slots);

  PipelineShape shape_;
  PipelineTraits traits_;
  Ticks slot_;            ///< of one micro-operation
  Ticks front_ = 0;       ///< when the next instruction may enter
  Ticks last_taken_ = 0;  ///< when the last taken branch was fetched
  Ticks done_ = 0;        ///< the length of the stream
  Ticks last_result_ = 0;
  uint32_t versions_ = 0;
  std::vector<Ticks> unit_free_;
  std::vector<Ticks> retired_;  ///< a ring, of the instructions in the window
  size_t oldest_ = 0;
  std::array<Value, kRegisterParts> values_{};
  std::array<Stored, 256> stores_{};
};

/// Whether the pipeline has a cost for it other than a default.
bool is_costed(const Decoded& decoded);

}  // namespace harness::timing
