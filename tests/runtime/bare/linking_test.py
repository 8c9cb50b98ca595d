"""What the runtime needs and what it costs, as the linker and binutils see it."""

import re
import unittest
from pathlib import Path

from tests.support.compiler import WARNINGS, compile_object
from tests.support.firmware import Report, boot, emulator, image
from tests.support.paths import RUNTIME, new_path, programs_beside
from tests.support.process import transcript

PROGRAMS = programs_beside(__file__)
ARM = "arm-none-eabi-gcc -std=c99"
A53 = "aarch64-linux-gnu-gcc -std=c99 -DHARNESS_BARE_METAL -mcpu=cortex-a53"
CLANG = "clang -std=c99 -ffreestanding"
NEON = "-mfpu=neon -mfloat-abi=hard"
BUILDS = [
    f"{ARM} -mcpu=cortex-m0 -O0", f"{ARM} -mcpu=cortex-m0 -Os", f"{ARM} -mcpu=cortex-m4 -O0",
    f"{ARM} -mcpu=cortex-m7 -mfloat-abi=hard -O2 -DHARNESS_SINK_BUFFER=512",
    f"{ARM} -mcpu=cortex-m55 -mfloat-abi=hard -O2", f"{ARM} -mcpu=cortex-r5 -mthumb -O0",
    f"{ARM} -mcpu=cortex-a9 {NEON} -O3 -DHARNESS_PL310_BASE=0xF8F02000", f"{A53} -O0", f"{A53} -O2",
    "arm-none-eabi-g++ -x c++ -std=c++14 -fno-exceptions -mcpu=cortex-m4 -Os",
    "aarch64-linux-gnu-g++ -x c++ -std=c++17 -fno-exceptions -DHARNESS_BARE_METAL -O1",
    f"{CLANG} --target=arm-none-eabi -mcpu=cortex-m0 -Oz",
    f"{CLANG} --target=arm-none-eabi -mcpu=cortex-a7 {NEON} -O2",
    f"{CLANG} --target=aarch64-none-elf -O2",
]
# An instruction with such a register among its operands, not an address that looks like one.
FLOATING = r":\t\w[\w.]*\t(?:[^<\n]*[ {])?\{?[dqsv]\d+\b[^<\n]*$"
EIGHT = PROGRAMS / "eight.c"


def binutil(compiler: str, name: str) -> str:
    return ("aarch64-linux-gnu-" if "aarch64" in compiler else "arm-none-eabi-") + name


def link(compiler: str, *sources: Path, linker: str = "", flags: str = "") -> Path:
    """With no library at all, not even libgcc."""
    output = new_path("image.elf")
    transcript(linker or binutil(compiler, "ld"), "-e", "reset", *flags.split(), "-o", output,
               *(compile_object(f"{compiler} {WARNINGS}", source) for source in sources))
    return output


def listing(compiler: str) -> str:
    return transcript(binutil(compiler, "objdump"), "-d", "--no-show-raw-insn",
                      compile_object(f"{compiler} {WARNINGS}", RUNTIME))


class Freestanding(unittest.TestCase):
    def test_it_needs_no_library_constructor_or_floating_point_register(self) -> None:
        for compiler in BUILDS:
            with self.subTest(compiler):
                elf = link(compiler, EIGHT, RUNTIME)
                self.assertNotRegex(transcript("readelf", "-SW", elf), "init_array|ctors")
                self.assertEqual(re.findall(FLOATING, listing(compiler), re.MULTILINE), [])

    def test_nor_does_painting_need_a_library_or_floating_point_register(self) -> None:
        for compiler in (f"{BUILDS[index]} -DHARNESS_MEMORY" for index in (0, 5, 9, 12, 13)):
            with self.subTest(compiler):
                link(compiler, EIGHT, RUNTIME)
                self.assertEqual(re.findall(FLOATING, listing(compiler), re.MULTILINE), [])

    def test_the_cortex_m4_has_room(self) -> None:
        """All of the runtime, with no section collected, and the sites of eight regions."""
        compiler = f"{ARM} -mcpu=cortex-m4 -Os"
        files = compile_object(f"{compiler} {WARNINGS}", RUNTIME), link(compiler, EIGHT, RUNTIME)
        sizes = [[int(size) for size in transcript("arm-none-eabi-size", elf).split()[6:9]]
                 for elf in files]
        flash, ram = sizes[0][0] + sizes[0][1], sizes[1][1] + sizes[1][2]
        print(f"on the Cortex-M4: {flash} bytes of flash, {ram} of RAM")
        self.assertLessEqual(flash, 4096)
        self.assertLessEqual(ram, 1024)

    def test_cp15_is_reached_by_the_right_instructions(self) -> None:
        found = set(re.findall(r"(mrc|mcr)\t15, 0, \w+, cr(\d+), cr(\d+), \{(\d)\}",
                               listing(BUILDS[6])))
        reads = ["0 0 0", "0 1 2", "9 12 0", "9 12 1", "9 12 3", "9 13 0", "9 13 2", "9 14 1"]
        writes = ["9 12 0", "9 12 1", "9 12 2", "9 12 3", "9 12 5", "9 13 1", "9 13 2", "9 14 1",
                  "9 14 2"]
        self.assertEqual(found, {("mrc", *each.split()) for each in reads} |
                         {("mcr", *each.split()) for each in writes})

    def test_the_probe_is_chosen_by_the_core(self) -> None:
        for flags, probe in (("-mcpu=cortex-m23", "systick"), ("-mcpu=cortex-m3", "dwt"),
                             ("-mcpu=cortex-m33", "dwt"), ("-mcpu=cortex-r5", "armv7"),
                             ("-mcpu=cortex-m55 -mfloat-abi=hard", "armv8.1-m"),
                             ("-mcpu=cortex-m55 -DHARNESS_PROBE_M_PMU", "armv8.1-m"),
                             ("-mcpu=cortex-m55 -mfloat-abi=hard -DHARNESS_PROBE_DWT", "dwt")):
            code = transcript(*ARM.split(), *flags.split(), "-S", "-o", "-", RUNTIME)
            self.assertIn(f'"{probe}\\000"', code)


class WithoutTheRuntime(unittest.TestCase):
    def test_firmware_with_only_the_macros_runs_and_touches_nothing(self) -> None:
        script = new_path("image.ld")
        script.write_text("SECTIONS { .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }\n"
                          ".data 0x20000000 : { *(.data*) } .bss : { *(.bss*) *(COMMON) } }\n")
        for linker in ("arm-none-eabi-ld", "ld.lld"):
            for runtime in ([RUNTIME] * count for count in (0, 1)):
                with self.subTest(linker=linker, runtime=runtime):
                    elf = link(f"{ARM} -mcpu=cortex-m0 -Os", PROGRAMS / "markers.c", *runtime,
                               linker=linker, flags=f"-T {script} -e 0")
                    said = transcript(*emulator("cortex-m0", elf, shift=None), "-semihosting")
                    self.assertNotIn("@harness", said)

    def test_each_linker_drops_the_calls(self) -> None:
        for compiler in (f"{ARM} -mcpu=cortex-a9", f"{ARM} -mcpu=cortex-m4", A53):
            for linker in ("", "ld.lld"):
                with self.subTest(compiler=compiler, linker=linker):
                    elf = link(f"{compiler} -O2 -DMACROS_ONLY -DNO_SINK", EIGHT, linker=linker)
                    code = transcript(binutil(compiler, "objdump"), "-d", "--no-show-raw-insn", elf)
                    for place, target in re.findall(r"(\w+):\tb(?:l|lx|\.w)?\t(\w+) ", code):
                        self.assertEqual(int(target, 16), int(place, 16) + 4)
                    self.assertIn("<reset>", code)

    def test_markers_keep_tasks_apart(self) -> None:
        for compiler, load in ((f"{ARM} -mcpu=cortex-m0", r"mov\tr9, r9\n.*\tldrb\t"),
                               (f"{A53}", r"#0x4852.*\n.*\tldrb\t"),
                               ("riscv64-linux-gnu-gcc -U__linux__ -ffreestanding", "")):
            with self.subTest(compiler):
                code = compile_object(f"{compiler} -O2 -DHARNESS_MARKERS_ONLY", EIGHT)
                self.assertIn("(0x00000106)", transcript("readelf", "-nW", code))
                self.assertNotRegex(transcript("nm", code), " [Uw] harness")
                if load:
                    self.assertRegex(transcript(binutil(compiler, "objdump"), "-d", code), load)

    def test_disabled_it_leaves_nothing(self) -> None:
        code = compile_object(f"{ARM} -mcpu=cortex-m4 -O2 -DHARNESS_DISABLE -DNO_SINK", EIGHT)
        self.assertNotIn("harness", transcript("nm", code) + transcript("readelf", "-nW", code))


class RamBuffer(unittest.TestCase):
    def test_a_dump_is_a_log_and_an_overflow_cuts_it_short(self) -> None:
        for size, status in ((1024, 0), (450, 5)):
            with self.subTest(size):
                flags = f"-DHARNESS_SINK_BUFFER={size} -DHARNESS_PROBE_SYSTICK -Os"
                elf = image("cortex-m4", PROGRAMS / "buffered.c",
                            flags + ' -DHARNESS_EVENTS="cycles,a,b"', program_flags=flags)
                report = Report(boot("cortex-m4", elf, ""))
                self.assertIn(f"status {status}", report.log)
                self.assertEqual(report.log.count(" begin report="), 1)
                self.assertEqual(report.regions["buffered"]["calls"], 1)
                self.assertEqual(report.run["complete"], status == 0)
                warnings = " ".join(report.run.get("warnings", []))
                self.assertEqual("cut short" in warnings, status != 0)
                self.assertNotIn("damaged", warnings)


if __name__ == "__main__":
    unittest.main()
