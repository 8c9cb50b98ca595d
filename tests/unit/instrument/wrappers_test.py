"""What a wrapper passes on and records, and what becomes of the file around it."""

import re
import signal
import struct
import unittest
from pathlib import Path

from tests.support.compiler import compile_object
from tests.support.paths import ROOT
from tests.support.process import output, run
from tests.unit.instrument.rewriter_case import (AARCH64, ARM, DRIVER, HERE, ISAS, X86, Copy, Isa,
                                                 RewritingTest, functions_of, wrap, wrap_addresses)

CALLED = ("observed", "twelve", "mixed", "pair", "large", "factorial", "pool", "main")
RESULTS = [f"{sum(n * n for n in range(1, 13))} 6.5 21 4 9 720", "caught 121"]
ARGUMENTS = [11, 22, 33, 44, 55, 66]
PT_NOTE = 4
PT_LOOS = 0x60000000


def without_notes(program: Path) -> Path:
    """Turns the spare program headers into ones that no loader knows."""
    image = bytearray(program.read_bytes())
    form = "<32xQ14xHH" if image[4] == 2 else "<28xI10xHH"
    start, size, count = struct.unpack_from(form, image)
    for offset in range(start, start + size * count, size):
        if struct.unpack_from("<I", image, offset)[0] in (PT_NOTE, 0x70000003):
            struct.pack_into("<I", image, offset, PT_LOOS)
    program.write_bytes(image)
    return program


def loads(file: Path) -> list[str]:
    return re.findall(r"LOAD .*", output("readelf", "-lW", file))


class Wrappers(RewritingTest):
    def calls(self, isa: Isa, *flags: str) -> Path:
        return self.link("calls", isa.tool("g++"), HERE / "calls.cpp", *flags)

    def check_calls(self, isa: Isa, program: Path) -> tuple[Copy, int]:
        """Also gives how far from its entry `observed` returned to."""
        copy = wrap(program, CALLED)
        self.assertEqual(copy.refused, {})
        status, text = isa.run(copy.path)
        self.assertEqual((status, text.splitlines()[1:]), (0, RESULTS))
        depth, returns_to, *record = map(int, text.splitlines()[0].split())
        self.assertEqual(record, [sum(ARGUMENTS), *ARGUMENTS])
        frame = copy.wrapped["observed"].frame
        self.assertEqual(depth - frame, int(isa.run(program)[1].split()[0]))
        self.assertEqual(frame % 16, 0)
        return copy, returns_to

    def instruction_at(self, isa: Isa, copy: Copy, address: int, thumb: bool) -> str:
        offset, start = (int(field, 16) for field in loads(copy.path)[-1].split()[1:3])
        code = self.folder / "code"
        offset += address - start
        code.write_bytes(copy.path.read_bytes()[offset:][:16])
        machine = {"x86_64": "i386:x86-64", "riscv64": "riscv:rv64"}.get(isa.name, isa.name)
        flags = ["-D", "-bbinary", f"-m{machine}", *(["-Mforce-thumb"] if thumb else [])]
        listing = output(isa.tool("objdump"), *flags, "--no-show-raw-insn", code)
        return " ".join(listing.split("   0:")[1].splitlines()[0].split())

    def test_static_programs(self) -> None:
        stores = {
            "x86_64": r"^push %rax$|^mov %rax,0x40\(%rsp\)$",
            "aarch64": r"^str x0, \[sp, #64\]$",
            "arm": r"^str(\.w)? r0, \[sp, #32\]$",
            "riscv64": r"^sd a0,64\(sp\)$",
        }
        modes: list[tuple[Isa, list[str]]] = [(isa, []) for isa in ISAS]
        for isa, flags in [*modes, (ARM, ["-marm"])]:
            with self.subTest(isa=isa.name, flags=flags):
                program = self.calls(isa, "-static", *flags)
                copy, returns_to = self.check_calls(isa, program)
                row = copy.wrapped["observed"]
                thumb = isa == ARM and not flags
                self.assertEqual(row.function + thumb, functions_of(program)["observed"])
                self.assertEqual(row.on_return - row.function, returns_to)
                self.assertTrue(row.start < row.on_entry < row.on_return < row.moved < row.end)
                for address in (row.on_entry, row.on_return):
                    text = self.instruction_at(isa, copy, address, thumb)
                    self.assertRegex(text, stores[isa.name])

    def test_the_rest_of_the_file_stays(self) -> None:
        for isa in ISAS:
            with self.subTest(isa=isa.name):
                program = self.calls(isa)
                copy, _ = self.check_calls(isa, program)
                self.assertEqual(loads(copy.path)[:-1], loads(program))
                before, after = (output("readelf", "-SsnW", f) for f in (program, copy.path))
                # These may move, to make room for a header.
                before, after = (re.sub(r"(\.(interp|note\S+) +[A-Z]+ +)\w+ \w+", r"\1", text)
                                 for text in (before, after))
                self.assertIn("Build ID", after)
                self.assertEqual(before, after)

    def test_no_spare_program_header(self) -> None:
        for isa in ISAS:
            for kind in ("-static", "-pie", "-no-pie"):
                with self.subTest(isa=isa.name, kind=kind):
                    self.check_calls(isa, without_notes(self.calls(isa, kind)))

    def test_shared_library_with_no_spare_program_header(self) -> None:
        for isa in ISAS:
            with self.subTest(isa=isa.name):
                library = without_notes(self.calls(isa, "-shared", "-fPIC"))
                copy = wrap(library, CALLED, self.folder / "libcalls.so")
                self.assertEqual(copy.refused, {})
                program = self.link("user", isa.tool("g++"), f"-L{self.folder}", "-lcalls")
                lines = isa.run(program, self.folder)[1].splitlines()
                self.assertEqual((lines[0].split()[2], lines[1:]), (str(sum(ARGUMENTS)), RESULTS))

    def test_branch_protection(self) -> None:
        for isa, flag in ((X86, "-fcf-protection"), (AARCH64, "-mbranch-protection=standard")):
            with self.subTest(isa=isa.name):
                self.check_calls(isa, self.calls(isa, flag))

    def test_a_guarded_copy_stays_guarded(self) -> None:
        source = ROOT / "tests/commands/instrument/programs/guarded-aarch64.c"
        program = self.link("guarded", AARCH64.tool("gcc"), source, "-O2", "-static", "-nostdlib",
                            "-mbranch-protection=standard")
        copy = wrap(program, ["leaf", "signs"])
        self.assertEqual(copy.refused, {})
        self.assertEqual(AARCH64.run(copy.path), (13, ""))
        stray = run("qemu-aarch64", copy.path, "stray", status=None, timeout=60)
        self.assertEqual(stray.returncode, -signal.SIGILL)

    def test_another_linker(self) -> None:
        for isa in (X86, AARCH64, ARM):
            with self.subTest(isa=isa.name):
                linker = ("clang++", f"--target={isa.triplet}", "-fuse-ld=lld")
                code = compile_object(isa.tool("g++"), HERE / "calls.cpp")
                self.check_calls(isa, self.link("linked", *linker, code))

    def test_a_file_larger_than_its_memory(self) -> None:
        program = self.calls(X86, "-static")
        program.write_bytes(program.read_bytes() + bytes(3_000_000))
        self.check_calls(X86, program)

    def test_no_spare_program_header_and_a_huge_bss(self) -> None:
        source = self.folder / "huge.c"
        source.write_text("char huge[300000000];\nint main(void) { return huge[7]; }\n")
        program = without_notes(self.link("huge", X86.tool("gcc"), source))
        copy = wrap(program, ["main"])
        self.assertIn("no spare program header", copy.refused["main"])
        self.assertEqual(copy.path.read_bytes(), program.read_bytes())

    def test_addresses_that_are_no_function(self) -> None:
        program = self.calls(X86)
        known = functions_of(program)
        copy = wrap_addresses(
            program,
            {
                "first": known["pool"],
                "again": known["pool"],
                "inside": known["pair"] + 1,
                "outside": 1 << 40,
                "start": known["_start"],
            },
        )
        self.assertEqual(list(copy.wrapped), ["first"])
        self.assertEqual(list(copy.refused), ["inside", "outside", "start"])
        self.assertEqual(X86.run(copy.path)[1].splitlines()[1:], RESULTS)

    def test_bad_files(self) -> None:
        program = self.calls(X86)
        cut = self.folder / "cut"
        cut.write_bytes(program.read_bytes()[:5000])
        for file, cause in (
            (cut, "not a whole program"),
            (HERE / "calls.cpp", "not a whole program"),
            (self.folder / "absent", "not a whole program"),
            (wrap(program, ["pool"]).path, "rewritten already"),
        ):
            with self.subTest(file=file.name), self.assertRaisesRegex(AssertionError, cause):
                output(DRIVER, file, self.folder / "out")


if __name__ == "__main__":
    unittest.main()
