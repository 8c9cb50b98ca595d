"""--why on a library whose members have known sizes and needs."""

import unittest

from tests.commands.size.map_case import ARM, SCRIPT, LinkTest

# Each member is one table: (its bytes, the tables that it points to).
MEMBERS: dict[str, tuple[int, list[str]]] = {
    "first": (100, ["second", "shared"]),
    "second": (200, ["third"]),
    "third": (400, []),
    "shared": (800, []),
    "other": (1600, ["shared"]),
    "dropped": (3200, []),
}
MAIN = """
    .section .text.reset,"ax"; .global reset; reset: .word first, other
    .section .text.unused,"ax"; .global unused; unused: .word dropped
"""


def member(name: str) -> str:
    size, needs = MEMBERS[name]
    words = "".join(f".word {need}\n" for need in needs)
    return (f'.section .rodata.{name},"a"; .global {name}; .type {name},%object\n'
            f"{name}: {words}.space {size - 4 * len(needs)}; .size {name},{size}\n")


class Why(LinkTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        sources = [cls.write(f"{name}.s", member(name)) for name in MEMBERS]
        cls.tool(*ARM, "-c", cls.write("my main.s", MAIN), *sources)
        cls.tool("ar", "rcs", "libt.a", *(f"{name}.o" for name in MEMBERS))
        cls.write("link.ld", SCRIPT)
        for name, *command in (("gnu", "arm-none-eabi-ld"),
                               ("gnu-cref", "arm-none-eabi-ld", "--cref"),
                               ("lld", "ld.lld", "--why-extract=why.txt"),
                               ("lld-cref", "ld.lld", "--cref")):
            cls.tool(*command, "-T", "link.ld", "my main.o", "libt.a", "--gc-sections",
                     f"-Map={name}.map", "-o", f"{name}.elf")

    def chain(self, *arguments: str) -> list[tuple[str, ...]]:
        return [(row["object"], row["symbol"], row["size"], row["pulls_in"])
                for row in self.rows(*arguments)]

    def test_the_whole_chain_with_its_costs(self) -> None:
        expected = [("my main.o", "", "8", "3100"), ("libt.a(first.o)", "first", "100", "1400"),
                    ("libt.a(second.o)", "second", "200", "400"),
                    ("libt.a(third.o)", "third", "400", "0")]
        for source in (("gnu.map",), ("gnu.elf", "--map", "gnu.map"), ("gnu-cref.map",),
                       ("lld-cref.map",),
                       ("lld.map", "--why-extract", "why.txt")):
            for name in "third", "third.o", "libt.a(third.o)":
                with self.subTest(source=source, name=name):
                    self.assertEqual(self.chain(*source, "--why", name), expected)

    def test_what_another_needs_too_is_not_freed(self) -> None:
        for name in "gnu-cref.map", "lld-cref.map":
            self.assertEqual(self.rows(name, "--why", "first")[-1]["freed"], "700")
            self.assertRegex(self.size(name, "--why", "shared"), r"refer.*first\.o.*other\.o")
        self.assertEqual(self.rows("gnu.map", "--why", "first")[-1]["freed"], "")

    def test_a_library_is_explained_by_its_ways_in(self) -> None:
        rows = self.rows("gnu.map", "--why", "libt.a")
        self.assertEqual([row["symbol"] for row in rows if row["symbol"]], ["other", "first"])

    def test_what_was_discarded(self) -> None:
        for name in "unused", "dropped":
            self.assertIn("the linker discarded it", self.size("gnu.map", "--why", name))

    def test_the_users_own_object(self) -> None:
        self.assertIn("command line", self.size("gnu.map", "--why", "reset"))

    def test_what_harness_compiled_is_named_without_its_temporary_folder(self) -> None:
        source = self.write("kernel.c", "int main(void) { return 0; }\n")
        self.harness("compare", source, "--target", "cortex-m4", "--variant",
                     "mapped=-O2 -Wl,-Map=built.map")
        self.assertEqual(self.rows("built.map", "--why", "main")[0]["object"], "0-kernel.c.o")
        self.assertNotIn("harness-", self.size("built.map", "--by", "file"))

    def test_what_cannot_be_answered(self) -> None:
        self.assertIn("--cref", self.refused("lld.map", "--why", "third"))
        self.assertIn("did you mean 'second'", self.refused("gnu.map", "--why", "secnod"))
        self.assertIn("--map", self.refused("gnu.elf", "--why", "third"))
        self.assertIn("--why-extract",
                      self.refused("lld.map", "--why-extract", "link.ld", "--why", "third"))

    def test_a_real_library(self) -> None:
        source = self.write("bare.c",
                            '#include <stdio.h>\nint main(int n) { return printf("%d", n); }\n')
        self.tool(*ARM, "-c", source)
        self.tool(*ARM, "bare.o", "--specs=rdimon.specs", "-Wl,-Map=real.map,--cref", "-o", "real")
        rows = self.rows("real", "--map", "real.map", "--why", "_dtoa_r")
        self.assertEqual([(rows[0]["object"], rows[1]["symbol"]), rows[-1]["symbol"]],
                         [("bare.o", "printf"), "_dtoa_r"])


if __name__ == "__main__":
    unittest.main()
