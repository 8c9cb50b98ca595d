"""Real programs and the C library behave the same with their functions wrapped."""

import re
import unittest
from pathlib import Path

from tests.unit.instrument.rewriter_case import (AARCH64, ARM, HERE, ISAS, RISCV, Copy, Isa,
                                                 RewritingTest, functions_of, wrap, wrap_addresses)

ALLOCATORS = (
    "malloc free calloc realloc reallocarray memalign aligned_alloc posix_memalign valloc pvalloc"
).split()

# These return twice, or are entered by something other than an ordinary call.
UNCALLABLE = re.compile(r"setjmp|vfork|context|^_dl_runtime|^_dl_tlsdesc|restore|^__riscv_save")


def callable_functions(file: Path) -> dict[str, int]:
    known = functions_of(file)
    barred = {address for name, address in known.items() if UNCALLABLE.search(name)}
    unique = {address: name for name, address in known.items() if address not in barred}
    return {name: address for address, name in unique.items()}


class Allocators(RewritingTest):
    def workload(self, *command: str) -> Path:
        return self.link("workload", *command, "-fno-builtin", HERE / "workload.c")

    def expected(self, isa: Isa, program: Path) -> tuple[int, str]:
        status, text = isa.run(program)
        self.assertEqual(status, 42, text)
        self.assertIn("signal 10, headers 2, zero 0", text)
        return status, text

    def assert_nearly_all(self, copy: Copy, share: float) -> None:
        self.assertGreater(len(copy.wrapped), 900)
        self.assertGreater(len(copy.wrapped) / (len(copy.wrapped) + len(copy.refused)), share)

    def check_static(self, isa: Isa, program: Path, share: float = 0.95) -> None:
        expected = self.expected(isa, program)
        copy = wrap(program, ALLOCATORS)
        self.assertEqual(copy.refused, {})
        self.assertEqual(isa.run(copy.path), expected)
        copy = wrap_addresses(program, callable_functions(program))
        self.assert_nearly_all(copy, share)
        self.assertEqual(isa.run(copy.path), expected)

    def test_static_programs(self) -> None:
        for isa in ISAS:
            for level in ("-O0", "-O2", "-Os"):
                with self.subTest(isa=isa.name, level=level):
                    self.check_static(isa, self.workload(isa.tool("gcc"), level, "-static"))

    def test_clang(self) -> None:
        for isa in ISAS:
            with self.subTest(isa=isa.name):
                program = self.workload("clang", f"--target={isa.triplet}", "-O2", "-static")
                self.check_static(isa, program)

    def test_static_pie(self) -> None:
        # The C library has no start-up code for it on the others.
        for isa in ISAS[:2]:
            with self.subTest(isa=isa.name):
                self.check_static(isa, self.workload(isa.tool("gcc"), "-O2", "-static-pie"))

    def test_bss_beyond_a_short_branch(self) -> None:
        for isa in (AARCH64, ARM, RISCV):
            with self.subTest(isa=isa.name):
                program = self.workload(isa.tool("gcc"), "-O2", "-static", "-DBSS=302000000")
                self.check_static(isa, program, share=0.75)
                self.assertLess(program.with_suffix(".wrapped").stat().st_size, 4_000_000)

    def test_dynamic_programs_and_the_shared_library(self) -> None:
        for isa in ISAS:
            for kind in ("-pie", "-no-pie"):
                with self.subTest(isa=isa.name, kind=kind):
                    program = self.workload(isa.tool("gcc"), "-O2", kind)
                    expected = self.expected(isa, program)
                    own = wrap(program, ["main", "churn", "report", "find_self"])
                    self.assertEqual(own.refused, {})
                    library = self.folder / "libc.so.6"
                    if kind == "-pie":
                        self.assertEqual(wrap(isa.libc, ALLOCATORS, library).refused, {})
                    else:
                        copy = wrap_addresses(isa.libc, callable_functions(isa.libc), library)
                        self.assert_nearly_all(copy, 0.9)
                    self.assertEqual(isa.run(own.path, self.folder), expected)

    def test_the_loader_takes_the_copy(self) -> None:
        source = self.folder / "where.c"
        source.write_text(
            "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <stdio.h>\n"
            "int main(void) { Dl_info it; dladdr(stdout, &it); return puts(it.dli_fname) < 0; }\n"
        )
        for isa in ISAS:
            with self.subTest(isa=isa.name):
                copy = wrap(isa.libc, ALLOCATORS, self.folder / "libc.so.6")
                program = self.link("where", isa.tool("gcc"), source)
                self.assertEqual(isa.run(program, self.folder), (0, f"{copy.path}\n"))


if __name__ == "__main__":
    unittest.main()
