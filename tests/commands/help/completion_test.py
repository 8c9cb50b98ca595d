"""Presses Tab in real shells, on a terminal, and looks at what becomes of the line."""

import os
import pty
import re
import select
import shlex
import signal
import tempfile
import unittest
from pathlib import Path

from tests.commands.help.help_case import COMMANDS, options_of, shell_environment
from tests.support.paths import ROOT
from tests.support.process import harness
from tests.support.targets import HOST

# Ctrl-T prints the line between markers, and empties it.
BASH = rf"""
    source '{ROOT}/packaging/harness.bash'
    complete -W 'north south' compass
    bind -x '"\C-t": printf "<<%s>>\n" "$READLINE_LINE"; READLINE_LINE='
"""
ZSH = f"""
    fpath=('{ROOT}/packaging' $fpath)
    autoload -Uz compinit && compinit -u -D
    _compass() {{ compadd north south }}
    compdef _compass compass
    show() {{ print -r -- "<<$BUFFER>>"; BUFFER= }}
    zle -N show
    bindkey -e
    bindkey '^T' show
"""
TARGETS = '{"targets": [{"name": "my-board", "like": "cortex-m4"}]}'

# What is typed before Tab, and what the last word then is.
ENDINGS = {
    "harness prof": "profile",
    "harness --vers": "--version",
    "harness help inst": "instrument",
    "harness stat --time": "--timeout",
    "harness stat -dd --clean": "--clean-env",
    "harness stat --backend qemu-": "qemu-log",
    "harness stat --backend=qemu-": "--backend=qemu-log",
    "harness profile --backend qe": "qemu",
    "harness report a.json --format ca": "callgrind",
    "harness size a.elf --format c": "csv",
    "harness size a.elf --by lib": "library",
    "harness stat --target my-": "my-board",
    "harness compare a.c --target armv7,risc": "armv7,riscv64",
    "harness compare a.c --target=armv7,risc": "--target=armv7,riscv64",
    "harness compare a.c --opt O0,Of": "O0,Ofast",
    "harness stat -e cycles:u,task-": "cycles:u,task-clock",
    "harness stat -de task-": "task-clock",
    "harness stat -etask-": "-etask-clock",
    "harness stat -e '{cycles,task-": "{cycles,task-clock",
    "harness stat --core skyl": "skylake",
    **({"harness stat --cpu ho": "host"} if HOST == "x86_64" else {}),
    "harness list targ": "targets",
    "harness report two": "two words.json",
    r"harness report two\ w": "two words.json",
    "harness report 'two w": "two words.json",
    "harness stat --save two": "two words.json",
    "harness stat --save=two": "--save=two words.json",
    "harness stat --label 'a b' --env A=B:C --target my-": "my-board",
    "harness stat --sysroot so": "some folder/",
    "harness stat ./my": "./my program",
    "harness stat compas": "compass",
    "harness stat fw": "fw.elf",
    "harness stat -r 3 -- ./my": "./my program",
    "harness stat ./unknown two": "two words.json",
    "harness compare a.c -- two": "two words.json",
    # Nothing is known of these.
    "harness stat --timeout two": "two",
    "harness doctor two": "two",
    "harness stat ./unknown --time": "--time",
    "harness compare a.c -- --time": "--time",
}
OTHER_PROGRAMS = {
    "harness stat compass no": "north",
    "harness memory --env=A=B -- compass so": "south",
    "harness instrument -o out -- compass no": "north",
}


class Shell:
    def __init__(self, test: unittest.TestCase, command: list[str], set_up: str) -> None:
        folder = Path(test.enterContext(tempfile.TemporaryDirectory()))
        for name in "some folder", "tools":
            (folder / name).mkdir()
        for name in "two words.json", "fw.elf", "sole.txt", "my program", "tools/compass":
            (folder / name).touch(0o755 if "." not in name else 0o644)
        (folder / "tools/targets.json").write_text(TARGETS)
        (folder / "tools/set-up").write_text(set_up)
        environment = shell_environment(folder / "tools") | {
            "HOME": str(folder), "TERM": "vt100", "INPUTRC": "/dev/null",
            "HARNESS_TARGETS": str(folder / "tools/targets.json")}
        child, self.terminal = pty.fork()
        if child == 0:
            os.chdir(folder)
            os.execvpe(command[0], command, environment)
        test.addCleanup(os.close, self.terminal)
        test.addCleanup(os.waitpid, child, 0)
        test.addCleanup(os.kill, child, signal.SIGKILL)
        self.type("PS1='<''<>>'; source tools/set-up\n")
        self.type("PS1=\nshown\x14", "<<(shown)>>")

    def type(self, keys: str, answer: str = "<<(.*)>>") -> str:
        os.write(self.terminal, keys.encode())
        shown = ""
        while not (found := re.search(answer, shown)):
            if not select.select([self.terminal], [], [], 60)[0]:
                raise TimeoutError(f"the shell showed only {shown!r}")
            shown += os.read(self.terminal, 4096).decode()
        return found[1]


class CompletionTest(unittest.TestCase):
    def assert_completes(self, shell: Shell, endings: dict[str, str]) -> None:
        for typed, ending in endings.items():
            with self.subTest(typed):
                words = shlex.split(shell.type(typed + "\t\x14"))
                self.assertEqual(words[-1].rstrip("/"), ending.rstrip("/"))
                self.assertEqual(words[:-1], shlex.split(typed + "'" * typed.count("'"))[:-1])
        # With the cursor after "--back", and more to its right.
        line = shell.type("harness stat --back ./a" + "\x02" * 4 + "\t\x14")
        self.assertEqual(line.split(), ["harness", "stat", "--backend", "./a"])

    def test_bash(self) -> None:
        self.assert_completes(Shell(self, ["bash", "--norc", "--noprofile"], BASH), ENDINGS)

    def test_bash_with_the_bash_completion_package(self) -> None:
        shell = Shell(self, ["bash", "--norc", "--noprofile"],
                      "source /usr/share/bash-completion/bash_completion\n" + BASH)
        self.assert_completes(shell, ENDINGS | OTHER_PROGRAMS)

    def test_zsh(self) -> None:
        self.assert_completes(Shell(self, ["zsh", "-f"], ZSH), ENDINGS | OTHER_PROGRAMS)

    def test_every_option_of_the_help_is_offered(self) -> None:
        for command in COMMANDS:
            lines = harness("__complete", command, "-").stdout.splitlines()[1:]
            self.assertEqual({line.split("\t")[0] for line in lines},
                             {*options_of(command), "--help"})


if __name__ == "__main__":
    unittest.main()
