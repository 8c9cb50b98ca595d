// The backend in a harness that is not built for x86-64.

#include "backends/native/host.hpp"

namespace harness::native {

std::optional<Error> obstacle() {
  return Error("the native backend needs an x86-64 machine", "use --backend qemu");
}

std::vector<std::string> cpu_models() { return {}; }

std::unique_ptr<Runner> make_runner(const Job& /*job*/, exact::Emulate /*emulate*/) {
  throw *obstacle();
}

std::vector<Finding> diagnose() { return {}; }

}  // namespace harness::native
