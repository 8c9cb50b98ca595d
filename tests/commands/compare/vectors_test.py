"""The length of SVE's and RISC-V's vectors, as the program itself sees it, and `compare --cpu`."""

import unittest

from tests.commands.compare.compare_case import EMPTY, EXACT_ONLY, CompareTest, instructions
from tests.support.compiler import CACHED_COMPILERS
from tests.support.process import Done
from tests.support.results import Json, read_runs
from tests.support.targets import HOST

QUICK = (*EXACT_ONLY, "--no-memory")
SVE = "-march=armv8.2-a+sve"
ASK = r"""
#include <stdio.h>
int main(void) {
  unsigned long bytes;
#ifdef __riscv
  __asm__ volatile("csrr %0, 0xc22" : "=r"(bytes));
#else
  __asm__ volatile("cntb %0" : "=r"(bytes));
#endif
  printf("%lu", 8 * bytes);
  return 0;
}
"""
TOUCH = r"""
static char lines[256][64] __attribute__((aligned(64)));
#define KERNEL(name, load)                                                   \
  __attribute__((noinline)) void name(char* line) {                          \
    for (int turn = 0; turn < 256; ++turn, line += 64)                       \
      __asm__ volatile("ptrue p0.d, vl1\nmov z1.d, #0\n" load : : "r"(line)); \
  }
KERNEL(contiguous, "ld1d z0.d, p0/z, [%0]")
KERNEL(gather, "ld1d z0.d, p0/z, [%0, z1.d]")
int main(void) {
  static char others[256][64] __attribute__((aligned(64)));
  contiguous(lines[0]);
  gather(others[0]);
  return 0;
}
"""


class Vectors(CompareTest):
    variables = CACHED_COMPILERS

    def assert_length(self, run: Json, bits: int) -> None:
        self.assertEqual((run["output"]["start"], run["engine"]["vector_bits"]), (str(bits), bits))

    def ask(self, flags: str, *options: str, status: int = 0) -> Json:
        [run] = self.compare(self.write("ask.c", ASK), *QUICK, f"--variant=v={flags}", *options,
                             status=status).runs.values()
        return run

    def test_the_length_follows_the_flags_and_the_core(self) -> None:
        cases = {SVE: 128, "-march=armv9-a": 128, "-mcpu=cortex-a710": 128,
                 "-mcpu=neoverse-v1": 256, "-mcpu=a64fx": 512, f"{SVE} -msve-vector-bits=256": 256,
                 f"{SVE} -msve-vector-bits=2048": 2048, f"clang {SVE} -msve-vector-bits=512": 512,
                 "-march=rv64gcv": 128, "-march=rv64gcv_zvl256b": 256,
                 "clang -march=rv64gcv -mllvm -riscv-v-vector-bits-min=512": 512}
        comparison = self.compare(self.write("ask.c", ASK), *QUICK,
                                  *(f"--variant=v{n}={flags}" for n, flags in enumerate(cases)))
        self.assertEqual(len(comparison.runs), len(cases))
        for run, (flags, bits) in zip(comparison.runs.values(), cases.items()):
            with self.subTest(flags):
                self.assert_length(run, bits)
                self.assertRegex(" ".join(comparison.out.split()), f" {bits}-bit vectors")

    def test_options_choose_the_length_unless_the_code_would_be_wrong(self) -> None:
        self.assert_length(self.ask(SVE, "--vector-bits", "512"), 512)
        self.assert_length(self.ask("-march=rv64gcv", "--vector-bits", "1024"), 1024)
        self.assert_length(self.ask(SVE, "--cpu", "a64fx"), 512)
        self.assert_length(self.ask(SVE, "--cpu", "max"), 128)
        self.assert_length(self.ask("-mcpu=neoverse-v1", "--cpu", "max"), 256)
        self.assert_length(self.ask(SVE, "--cpu", "aarch64=max,sve256=on"), 256)
        fixed = f"{SVE} -msve-vector-bits=256"
        self.assert_length(self.ask(fixed, "--cpu", "max"), 256)
        self.assert_failed(self.ask(fixed, "--vector-bits", "512", status=2), "vectors of 256 bits")
        self.assert_failed(self.ask(fixed, "--cpu", "a64fx", status=2), "has 512-bit vectors")
        self.assert_failed(self.ask("-march=rv64gcv_zvl256b", "--vector-bits", "128", status=2),
                           "at least 256")

    def test_memory_is_followed_with_the_same_length(self) -> None:
        source = self.write("exit.c", ASK.replace("return 0", "return bytes != 32"))
        [run] = self.compare(source, f"--variant=v={SVE} -msve-vector-bits=256").runs.values()
        self.assertEqual(run["exit_status"], 0)
        self.assertGreater(run["memory"]["stack_peak"], 0)

    def test_a_program_that_was_built_elsewhere(self) -> None:
        self.write("ask.c", ASK)
        for target, flags in (("aarch64", SVE), ("riscv64", "-march=rv64gcv")):
            self.tool(f"{target}-linux-gnu-gcc", "-static", flags, "ask.c", "-o", target)
            self.assert_length(self.compare(target, *QUICK).runs[target], 128)
            longer = self.compare(target, *QUICK, "--vector-bits", "256")
            self.assert_length(longer.runs[target], 256)

            def stat(*options: str) -> Done:
                return self.harness("stat", "--save", "run.json", *options, f"./{target}",
                                    status=None)
            self.assertIn("try --vector-bits 128", stat().stderr)
            done = stat("--vector-bits", "128")
            self.assertEqual(done.stdout, "128")
            self.assertIn("128-bit vectors", done.stderr)
            [run] = read_runs(self.folder / "run.json")
            self.assertEqual(run["engine"]["vector_bits"], 128)

    def test_a_cpu_without_them_records_no_length(self) -> None:
        runs = self.compare(self.write("empty.c", EMPTY), *QUICK,
                            "--target", "aarch64,riscv64,armv7",
                            "--cpu", "aarch64=cortex-a72", "--cpu", "riscv64=sifive-u54").runs
        self.assertEqual([(run["engine"]["cpu"], run["engine"].get("vector_bits"))
                          for run in runs.values()],
                         [("cortex-a72", None), ("sifive-u54", None), ("cortex-a15", None)])

    def test_sve_is_not_costed_by_a_core_that_lacks_it(self) -> None:
        source = self.write("loop.c", "int a[4096]; int main(void) { for (int r = 0; r < 99; ++r) {"
                            'for (int i = 0; i < 4096; ++i) a[i] += i;'
                            '__asm__("" ::: "memory"); } }')
        [run] = self.compare(source, "--no-memory", "--variant=v=-O3 -march=armv9-a").runs.values()
        self.assertEqual(run["counters"]["cycles"]["parameters"]["uncosted_percent"], 0)

    def test_accesses_that_qemu_hides_are_never_a_pass(self) -> None:
        """Each kernel loads from 256 lines that nothing has touched."""
        source = self.write("touch.c", TOUCH)
        for kernel in ("contiguous", "gather"):
            with self.subTest(kernel):
                saved = self.compare(source, "--no-memory", "--function", kernel, f"--flags={SVE}")
                [run] = saved.runs.values()
                misses = run["counters"]["L1-dcache-load-misses"]["value"]
                is_bound = run.get("bounds", {}).get("counters.L1-dcache-load-misses") == "lower"
                self.assertTrue(misses == 256 or (misses < 256 and is_bound), misses)
                (self.folder / "saved.json").rename(self.folder / "run.json")
                self.compare("run.json", "--limit", "modelled-L1-dcache-load-misses=255",
                             status=1 if misses == 256 else 2)

    def test_a_longer_copy_costs_more_on_every_real_core(self) -> None:
        source = self.write("copy.c", "#include <string.h>\nchar a[65536], b[65536];"
                            "volatile int size = 65536; int main(void) { memcpy(a, b, size); }")
        runs = self.compare(source, *QUICK, "--function", "main",
                            *(f"--variant={core}=-mcpu={core}"
                              for core in ("neoverse-n2", "neoverse-v1", "a64fx"))).runs
        for run in runs.values():  # no instruction moves more than 64 bytes
            self.assertGreater(instructions(run), 2 * 65536 // 64)

    def test_a_fixed_length_that_no_cpu_has_is_refused(self) -> None:
        flags = "-march=rv64gc_zve64d -D__riscv_v_fixed_vlen=64"  # as Clang 17 defines it
        self.assert_failed(self.ask(flags, status=2), "fix vectors at 64 bits")

    @unittest.skipUnless(HOST == "x86_64", "the native backend needs an x86-64 CPU")
    def test_a_native_model_takes_the_native_backend(self) -> None:
        [run] = self.compare(self.write("empty.c", EMPTY), "-r", "0",
                             "--cpu", "x86-64-v2").runs.values()
        self.assertEqual((run["backend"], run["engine"]["cpu"]), ("native", "x86-64-v2"))

    def test_an_option_that_no_run_would_heed_is_refused(self) -> None:
        source = self.write("empty.c", EMPTY)
        for options, words in ((["--vector-bits", "256"], "no run has"),
                               (["--vector-bits", "100"], "128, 256"),
                               (["--cpu", "aarch64=max"], "no run is for it"),
                               (["--cpu", "max", "--cpu", "max"], "twice"),
                               (["--target", "aarch64", "--cpu", "cortex-a72"], "aarch64="),
                               (["--ram", "1M"], "is for firmware")):
            said = self.compare(source, "--target", "armv7", *options, status=2).err
            self.assertEqual(len(said.splitlines()), 1, said)
            self.assertIn(words, said)


if __name__ == "__main__":
    unittest.main()
