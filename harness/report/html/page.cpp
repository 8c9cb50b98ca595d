#include "harness/report/html/page.hpp"

namespace harness {

std::string render_html(const Comparison& /*comparison*/, const PageOptions& /*options*/) {
  return "";
}

}  // namespace harness
