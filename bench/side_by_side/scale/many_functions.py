"""A program of many functions, each with a variable and in sections of their own.

The functions form chains of CHAIN, and main calls the head of each: so the call graph is both wide
and deep. Each runs once. The new build has one more `nop` in every tenth.
"""

from collections.abc import Callable
from dataclasses import dataclass

from .trial import Trial

CHAIN = 20
PER_FILE = 200
FILES_PER_LIBRARY = 10
FRAME = 16  # the return address and 8 bytes
VARIABLE = 8
NO_EXECUTABLE_STACK = '.section .note.GNU-stack,"",@progbits\n'


def function(index: int) -> str:
    return f"function_{index:06}"


def variable(index: int) -> str:
    return f"variable_{index:06}"


def is_leaf(index: int) -> bool:
    return index % CHAIN == CHAIN - 1


@dataclass(frozen=True)
class Build:
    name: str
    count: int  # a multiple of PER_FILE * FILES_PER_LIBRARY
    has_grown: bool = False

    def nops(self, index: int) -> int:
        return int(self.has_grown and index % 10 == 0)

    def instructions(self, index: int) -> int:
        return 4 + (not is_leaf(index)) + self.nops(index)

    def size(self, index: int) -> int:
        """sub, incq, call, add and ret have 4, 7, 5, 4 and 1 bytes."""
        return 16 + 5 * (not is_leaf(index)) + self.nops(index)

    def each(self, figure: Callable[[int], int]) -> dict[str, int]:
        return {function(index): figure(index) for index in range(self.count)}

    def bytes_by(self, group: int) -> list[int]:
        """The code and data of each `group` functions."""
        return [sum(self.size(index) + VARIABLE for index in range(first, first + group))
                for first in range(0, self.count, group)]

    def _text(self, index: int) -> str:
        name, data = function(index), variable(index)
        call = "" if is_leaf(index) else f"call {function(index + 1)}\n"
        nops = "nop\n" * self.nops(index)
        return (f'.section .text.{name},"ax"\n.globl {name}\n.type {name},@function\n{name}:\n'
                f".cfi_startproc\nsub $8,%rsp\n.cfi_def_cfa_offset 16\nincq {data}(%rip)\n{call}"
                f"{nops}add $8,%rsp\n.cfi_def_cfa_offset 8\nret\n.cfi_endproc\n"
                f".size {name},.-{name}\n"
                f'.section .data.{data},"aw"\n.globl {data}\n.type {data},@object\n'
                f"{data}: .quad 1\n.size {data},{VARIABLE}\n")

    def link(self, trial: Trial) -> None:
        """Makes NAME and, with GNU ld, NAME.map."""
        objects = []
        for first in range(0, self.count, PER_FILE):
            stem = f"part_{first // PER_FILE:04}"
            trial.write(f"{stem}.s", "".join(map(self._text, range(first, first + PER_FILE))) +
                        NO_EXECUTABLE_STACK)
            trial.tool("as", "--gdwarf-5", f"{stem}.s", "-o", f"{stem}.o")
            objects.append(f"{stem}.o")
        libraries = []
        for first in range(0, len(objects), FILES_PER_LIBRARY):
            libraries.append(f"libpart_{first // FILES_PER_LIBRARY:03}.a")
            trial.tool("ar", "rcs", libraries[-1], *objects[first:first + FILES_PER_LIBRARY])
        calls = "".join(f"call {function(index)}\n" for index in range(0, self.count, CHAIN))
        trial.write("main.s", ".text\n.globl main\n.type main,@function\nmain:\nsub $8,%rsp\n"
                    f"{calls}add $8,%rsp\nxor %eax,%eax\nret\n.size main,.-main\n" +
                    NO_EXECUTABLE_STACK)
        trial.tool("gcc", "-g", "main.s", *libraries, "-o", self.name, f"-Wl,-Map={self.name}.map")
