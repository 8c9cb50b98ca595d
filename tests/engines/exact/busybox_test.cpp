#include "tests/support/stat.hpp"

namespace harness::test {
namespace {

TEST(Arm64Busybox, RunsAPipelineOfItsOwnApplets) {
  const std::string script = "gzip -c /bin/bash | gzip -d | sha256sum";
  const Stat ran = stat({"--backend", "qemu", "--env", "PATH=/nonexistent",
                         build_path("arm64-root/bin/busybox"), "sh", "-c", script});
  EXPECT_EQ(ran.out, run({"sh", "-c", script}).out);
  EXPECT_EQ(ran.run["target"], "aarch64");
  EXPECT_EQ(ran.run["complete"], true) << ran.err;
  // SHA-256 alone takes over ten instructions a byte.
  EXPECT_GT(ran.count(), 10 * std::stoll(run({"stat", "-Lc%s", "/bin/bash"}).out));
}

}  // namespace
}  // namespace harness::test
