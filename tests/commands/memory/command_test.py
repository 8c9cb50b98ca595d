"""The command itself: its formats, statuses and errors, and its columns in `compare`."""

import csv
import unittest

from tests.support.memory import PROGRAMS, build, compiler_frames, memory, observe
from tests.support.paths import KERNEL_SOURCES, RUNTIME, new_folder, new_path
from tests.support.process import harness, output
from tests.support.results import read_runs


class Command(unittest.TestCase):
    def test_the_status_is_the_programs(self) -> None:
        program = build("linux.cpp", "x86_64", "-O2")
        self.assertIn("stack peak", observe(program, "status", status=7).out)
        self.assertEqual(observe("--timeout", "1", "sleep", "100", status=124).bound("stack_peak"),
                         "lower")
        observe("./no such program", status=127)

    def test_a_native_run_gives_the_resident_peak(self) -> None:
        seen = observe("--backend", "perf", build("linux.cpp", "x86_64", "-O2"), "resident")
        self.assertIn(seen.numbers["rss_peak"] >> 20, range(64, 74))
        self.assertEqual(seen.run["sources"]["memory.rss_peak"], "measured")
        self.assertIsNone(seen.bound("rss_peak"))
        self.assertIsNone(seen.numbers["stack_peak"])

    def test_the_resident_peak_of_a_run_that_is_cut_short_is_no_upper_bound(self) -> None:
        seen = observe("--backend", "perf", "--timeout", "200ms", "sleep", "100", status=124)
        self.assertIn(seen.bound("rss_peak"), ["lower", "approximate"])

    def test_formats(self) -> None:
        program = build("blocks.c", "cortex-m4", "-O2")
        seen = memory("--format", "csv", program, "heap")
        rows = {row["name"]: row for row in csv.DictReader(seen.out.splitlines())}
        self.assertEqual(rows["heap_peak"], {"name": "heap_peak", "value": "4000", "unit": "bytes",
                                             "source": "exact", "bound": ""})
        report = new_path("report.md")
        self.assertEqual(memory("-o", report, program, "heap").out, "")
        self.assertIn("| 3,000 | 3 | 3,577 | 0 | grow |", report.read_text())

    def test_a_static_worst_case_is_never_below_the_peak_unmarked(self) -> None:
        program = build("frames.c", "cortex-m4", "-O2")
        seen = memory(program, "recursive")
        self.assertLess(seen.numbers["stack_static"], seen.numbers["stack_peak"])
        self.assertEqual(seen.bound("stack_static"), "lower")

    def test_the_static_chain_has_the_lines_of_its_calls(self) -> None:
        source = new_path("chain.c")
        source.write_text("int leaf(int n) { volatile char bytes[900]; return bytes[n]; }\n"
                          "int main(int count) {\n"
                          "  return leaf(count) + 1;\n"
                          "}\n")
        for target in "x86_64", "cortex-m4":
            seen = memory("--static", build(source, target, "-O0"))
            self.assertRegex(seen.out, r"main +chain\.c:3\n.* leaf +chain\.c:1\n")
            frame = seen.detail["worst_cases"][0]["chain"][0]
            self.assertEqual((frame["file"], frame["line"]), (str(source), 3))

    def test_bad_usage_gets_one_line(self) -> None:
        program = build("blocks.c", "armv7", "-O2", "-static")
        cases: list[tuple[list[str], str]] = [
            (["--alloc", "pool_tak"], "did you mean 'pool_take'"),
            (["--alloc", "pool_take(_, length)"], "unknown word 'length'"),
            (["--alloc", "pool_take(_)"], "which is the size"),
            (["--alloc", "pool_take(_, _, _, _, size)"], "more than four"),
            (["--alloc", "pool_take=0"], "bad size"),
            (["--free", "pool_give"], "no allocator"),
            (["--alloc", "pool_take", "--free", "pool_take"], "named twice"),
            (["--alloc", "malloc"], "followed already"),
            (["--static", "--backend", "perf"], "does not go with"),
            (["--backend", "qemu-log"], "use --backend qemu"),
            (["--backend", "probe"], "only firmware"),
            (["--format", "pdf"], "text, md, csv"),
            (["-o", str(program)], "is the input itself")]
        for arguments, words in cases:
            with self.subTest(arguments=arguments):
                [line] = memory(*arguments, program, status=125).err.splitlines()
                self.assertIn(words, line)

    def test_an_image_that_is_no_whole_elf_file_is_told_as_such(self) -> None:
        program = build("blocks.c", "cortex-m4", "-O2")
        folder = new_folder()
        (folder / "cut.elf").write_bytes(program.read_bytes()[:3000])
        for kind, name in [("ihex", "fw.hex"), ("binary", "fw.bin")]:
            output("arm-none-eabi-objcopy", "-O", kind, program, folder / name)
        for name, words in [("fw.hex", "Intel HEX"), ("fw.bin", "raw image"),
                            ("cut.elf", "truncated")]:
            with self.subTest(name=name):
                [line] = memory(folder / name, status=126).err.splitlines()
                self.assertIn(words, line)

    def test_firmware_with_no_malloc_says_so(self) -> None:
        seen = observe(build("interrupts-bare.c", "cortex-a53", "-O2"))
        self.assertEqual(seen.numbers["heap_peak"], 0)
        self.assertIn("has no malloc; --alloc", seen.out)

    def test_a_heap_that_firmware_does_not_report_gets_its_remedy_once(self) -> None:
        program = build(KERNEL_SOURCES / "crc32.c", "cortex-m4", "-O2", "-DHARNESS_MEMORY",
                        RUNTIME)
        seen = observe("--backend", "probe", program)
        self.assertEqual(seen.out.count("HARNESS_WRAP_MALLOC"), 1, seen.out)

    def test_compare_has_sizes_stack_and_heap(self) -> None:
        folder = new_folder()
        table = harness("compare", PROGRAMS / "blocks.c", "--target", "cortex-a9", "--no-models",
                        "--opt", "O0,Os,O3", "--save", "all.json", "--keep", "kept", "--limit",
                        "heap_peak=4000", "--", "heap", cwd=folder).stdout
        self.assertRegex(table, r"flash +RAM +of it variables +static instructions +stack")
        self.assertIn("heap", table)
        runs = read_runs(folder / "all.json")
        for run, level in zip(runs, ["O0", "Os", "O3"], strict=True):
            image = folder / f"kept/cortex-a9-{level}.elf"
            berkeley = output("arm-none-eabi-size", image)
            self.assertEqual([run["size"][name] for name in ["text", "data", "bss"]],
                             list(map(int, berkeley.splitlines()[1].split()[:3])))
            self.assertEqual(run["memory"]["heap_peak"], 4000)
            sizes = compiler_frames(build("blocks.c", "cortex-a9", f"-{level}"))
            self.assertGreater(run["memory"]["stack_main"], sizes["main"] + sizes["grow"])


if __name__ == "__main__":
    unittest.main()
