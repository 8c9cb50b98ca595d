"""Seeded random x86-64 programs, made of what a translator can get wrong.

Each does the same work in every round and then writes its registers, flags and data, the number of
timer signals that it has had, and how many of those found it outside its own code. Its argument is
16 bytes on standard input: the rounds, and the timer's period in microseconds.
"""

import random

REGISTERS = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r10", "r11", "r13"]
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
FUNCTIONS = 12
HANDLER_INSTRUCTIONS = 11  # with the two that call sigreturn
HANDLER_BRANCHES = 1

FRAME = """
.globl _start
_start:
    xor %eax, %eax; xor %edi, %edi; lea rounds(%rip), %rsi; mov $16, %edx; syscall
    lea handler(%rip), %rax; mov %rax, action(%rip)
    lea restorer(%rip), %rax; mov %rax, action+16(%rip)
    mov $13, %eax; mov $14, %edi; lea action(%rip), %rsi; xor %edx, %edx; mov $8, %r10d; syscall
    mov period(%rip), %rax; mov %rax, timer+8(%rip); mov %rax, timer+24(%rip)
    mov $38, %eax; xor %edi, %edi; lea timer(%rip), %rsi; xor %edx, %edx; syscall
round:
{reset}
    call f0
{fold}
    decq rounds(%rip)
    jnz round
    mov $14, %eax; xor %edi, %edi; lea all(%rip), %rsi; xor %edx, %edx; mov $8, %r10d; syscall
    mov $1, %eax; mov $1, %edi; lea signals(%rip), %rsi; mov $24, %edx; syscall
    mov $60, %eax; xor %edi, %edi; syscall
handler:
    incq signals(%rip)
    mov 168(%rdx), %rax
    lea _start(%rip), %rcx
    sub %rcx, %rax
    cmp $end - _start, %rax
    cmc
    adcq $0, strays(%rip)
    mov $-1, %r11
    ret
restorer:
    mov $15, %eax
    syscall
{functions}
end:
.data
rounds: .quad 0
period: .quad 0
signals: .quad 0
strays: .quad 0
checksum: .quad 0
all: .quad -1
timer: .zero 32
action: .quad 0, 0x14000004, 0, 0
near: .zero 64
pointer: .quad 0
.bss
    .zero 0x7a000000
far: .zero 64
far_pointer: .zero 8
"""


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.labels = 0

    def label(self) -> str:
        self.labels += 1
        return f".L{self.labels}"

    def place(self) -> str:
        """Near the code, or too far for a cache beside it to reach."""
        offset = 8 * self.random.randrange(4)
        return self.random.choice([f"near+{offset}(%rip)", f"far+{offset}(%rip)"])

    def plain(self) -> str:
        pick = self.random.choice
        one, other = self.random.sample(REGISTERS, 2)
        number = self.random.randrange(-200, 200)
        return pick([
            f"{pick(['add', 'sub', 'adc', 'sbb', 'cmp'])} %{one}, %{other}",
            f"{pick(['add', 'sub', 'adc', 'cmp'])}q ${number}, {self.place()}",
            f"{pick(['inc', 'dec', 'neg', 'not', 'bswap'])} %{one}",
            f"lea {number}(%{one},%{other},2), %{one}",
            f"mov {self.place()}, %{one}",
            f"xchg %{one}, {self.place()}",
            f"cmov{pick(CONDITIONS)} %{one}, %{other}",
            f"set{pick(CONDITIONS)} %al",
            f"{pick(['rol', 'rcr'])} %{one}",
            f"shl $0, %{one}",
            f"movq {self.place()}, %xmm6; movq %xmm6, %{one}",
            f"mov %{one}, -120(%rsp); jmp 1f; 1: mov -120(%rsp), %{other}",
            f"push %{one}; pop %{other}",
            "lahf", "cmc", "sahf",
        ])

    def call(self, level: int) -> str:
        callee = f"f{self.random.randrange(level + 1, FUNCTIONS + 1)}"
        one = self.random.choice(REGISTERS)
        cell = self.random.choice(["pointer(%rip)", "far_pointer(%rip)"])
        address = f"lea {callee}(%rip), %r15"
        return self.random.choice([
            f"call {callee}",
            f"{address}; mov %r15, {cell}; call *{cell}",
            f"{address}; push %r15; call *(%rsp); pop %r15",
            f"lea {callee}(%rip), %{one}; call *%{one}" if callee == f"f{FUNCTIONS}" else
            f"{address}; call *%r15",
            "push %rax; call drops",
        ]) + (f"; mov $5, %{one}")

    def piece(self, level: int, depth: int) -> str:
        kind = self.random.randrange(13) if depth < 3 else 0
        end, again = self.label(), self.label()

        def body() -> str:
            return self.pieces(level, depth + 1, self.random.randrange(3))

        if kind <= 2:
            length = self.random.choice([1, 2, 3, 5, 40 if depth == 0 else 4])
            return "\n".join(self.plain() for _ in range(length))
        if kind <= 5:
            return f"j{self.random.choice(CONDITIONS)} {end}\n{body()}\n{end}:"
        if kind == 6:
            return (f"mov ${self.random.randrange(3)}, %ecx; jrcxz {end}\n"
                    f"{again}: lea 3(%rax), %rax; loop {again}\n{end}:")
        if kind == 7:
            cases = [self.label() for _ in range(2)]
            return (f"set{self.random.choice(CONDITIONS)} %r15b; movzbl %r15b, %r15d\n"
                    f"lea {again}(%rip), %r14; movslq (%r14,%r15,4), %r15\n"
                    f"lea (%r14,%r15), %r15; jmp *%r15\n"
                    f"{again}: .long {', '.join(f'{case} - {again}' for case in cases)}\n"
                    + "".join(f"{case}: {body()}\njmp {end}\n" for case in cases) + f"{end}:")
        if kind == 8:
            return (f"lea near(%rip), %rdi; mov ${self.random.randrange(30)}, %ecx\n"
                    f"{self.random.choice(['rep stosb', 'repne scasb'])}; mov $1, %edi")
        if kind == 9 and self.random.randrange(8) == 0:
            # It leaves its end in RCX, and in R11 the flags, of which stepping sets a high one.
            return ("mov $39, %eax; syscall; lea 0(%rip), %rax; not %rax; lea 8(%rcx,%rax), %rcx\n"
                    "movzbl %r11b, %r11d; mov $2, %eax")
        if kind == 10:
            # A rotation leaves most flags alive.
            laps = self.random.randrange(1, 12)
            start, turn = self.random.choice([(laps, "dec %r14d; jnz"),
                                              (2**laps - 1, "ror %r14d; jc")])
            work = "".join(f"{self.plain()}\n" for _ in range(self.random.randrange(4)))
            return f"mov ${start}, %r14d\n{again}: {work}{turn} {again}"
        return self.call(level)

    def pieces(self, level: int, depth: int, number: int) -> str:
        return "\n".join(self.piece(level, depth) for _ in range(number))

    def program(self) -> str:
        functions = [f"f{level}:\n{self.pieces(level, 0, 10 if level < 2 else 4)}\nret"
                     for level in range(FUNCTIONS)]
        # The last may be called through any register, which must not leave its address behind.
        cleared = "; ".join(f"mov $3, %{name}" for name in REGISTERS)
        functions += [f"f{FUNCTIONS}: {cleared}; ret", "drops: adc %rbx, %rdx; ret $8"]
        cells = [f"{name}+{offset}(%rip)" for name in ("near", "far") for offset in range(0, 32, 8)]
        values = [f"%{name}" for name in REGISTERS] + cells
        reset = [f"movq ${self.random.randrange(2**31)}, {value}" for value in values]
        fold = ["pushf; pop %r15; and $0x8d5, %r15; add checksum(%rip), %r15",
                *(f"rol $7, %r15; add {value}, %r15" for value in values),
                "mov %r15, checksum(%rip)"]
        return FRAME.format(reset="\n".join([*reset, "cmp %rax, %rbx"]), fold="\n".join(fold),
                            functions="\n".join(functions))


def random_program(seed: int) -> str:
    return Writer(seed).program()
