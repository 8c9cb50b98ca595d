"""Programs of other languages and C libraries work under plain `harness stat`, and are counted."""

import functools
from pathlib import Path

from tests.engines.native.native_case import (ENVIRONMENT, PROGRAMS, Counted, NativeTest, main,
                                              measure)
from tests.support.paths import CACHE_HOME, new_folder, new_path
from tests.support.process import Word, harness, run

COUNT = 200_000
SQUARES = (COUNT - 1) * COUNT * (2 * COUNT - 1) // 6


@functools.cache
def go_program(architecture: str) -> Path:
    folder = new_folder()
    run("go", "build", "-o", folder / "workers", PROGRAMS / "workers.go", GOARCH=architecture,
        GOCACHE=Path(CACHE_HOME, "harness/go"), GOPATH=folder, GOTOOLCHAIN="local",
        env=ENVIRONMENT)
    return folder / "workers"


@functools.cache
def musl_program() -> Path:
    program = new_path("workers")
    run("musl-gcc", "-O2", "-static", PROGRAMS / "workers.c", "-o", program)
    return program


class Languages(NativeTest):
    def check(self, *command: Word, options: tuple[str, ...] = ()) -> Counted:
        counted = measure("stat", *options, "--", *command, str(COUNT))
        self.assertEqual((counted.status, counted.out), (0, f"{SQUARES} true\n"), counted.err)
        self.assertGreater(counted["instructions"], COUNT)
        return counted

    def check_natively(self, *command: Word) -> None:
        counted = self.check(*command)
        if counted.run["backend"] != "native":  # there is a PMU
            counted = self.check(*command, options=("--backend", "native"))
        self.assert_exact(counted)

    def test_go(self) -> None:
        self.check_natively(go_program("amd64"))

    def test_no_limit_passes_on_the_moving_stacks_of_go(self) -> None:
        saved = new_path("go.json")
        harness("memory", "--no-static", "--save", saved, "--", go_program("amd64"), "100")
        harness("compare", saved, "--limit", "mapped_peak=100G")
        harness("compare", saved, "--limit", "stack_peak=1G", status=2)

    def test_go_from_a_script(self) -> None:
        self.check_natively("sh", "-c", '"$0" "$1" | cat', go_program("amd64"))

    def test_go_for_aarch64(self) -> None:
        """QEMU does not show how much of a block ran before its fault."""
        counted = self.check(go_program("arm64"))
        self.assertEqual((counted.run["backend"], counted.bound), ("qemu", "upper"))

    def test_rust(self) -> None:
        program = new_path("workers")
        run("rustc", "-O", "--edition=2021", PROGRAMS / "workers.rs", "-o", program)
        self.check_natively(program)

    def test_java(self) -> None:
        folder = new_folder()
        run("javac", "-d", folder, PROGRAMS / "Workers.java")
        self.check_natively("java", "-cp", folder, "Workers")

    def test_node(self) -> None:
        self.check_natively("node", PROGRAMS / "workers.js")

    def test_static_musl(self) -> None:
        self.check_natively(musl_program())
        self.assert_exact(self.check(musl_program(), options=("--backend", "qemu")))

    def test_the_vdso_has_the_version_that_programs_ask_for(self) -> None:
        script = """if True:
            import ctypes
            libc = ctypes.CDLL(None)
            libc.dlvsym.restype = ctypes.c_void_p
            vdso = ctypes.c_void_p(ctypes.CDLL("linux-vdso.so.1")._handle)
            print([bool(libc.dlvsym(vdso, b"__vdso_time", version))
                   for version in (b"LINUX_2.6", b"LINUX_9.9")])"""
        self.assertEqual(self.same_as_plain(["python3", "-I", "-c", script]).out,
                         "[True, False]\n")


if __name__ == "__main__":
    main()
