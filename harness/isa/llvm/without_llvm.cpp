// The decoder of a build with HARNESS_LLVM=OFF.

#include "harness/base/error.hpp"
#include "harness/isa/llvm/decoder.hpp"

namespace harness {

std::optional<std::string> decoder_version() { return std::nullopt; }

std::unique_ptr<Decoder> make_decoder(InstructionSet /*set*/, const std::string& /*core*/) {
  throw Error(std::string(kNoDecoder), std::string(kNoDecoderRemedy));
}

std::string host_core() { throw Error(std::string(kNoDecoder), std::string(kNoDecoderRemedy)); }

}  // namespace harness
