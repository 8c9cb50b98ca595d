"""Debian's programs print the same and end the same as when they run by themselves."""

import random

from tests.engines.native.native_case import PROGRAMS, Counted, NativeTest, main
from tests.support.paths import ROOT
from tests.support.process import Word

TEXT = " ".join(map(str, random.Random(1).choices(range(3000), k=120_000))).encode()


class Everyday(NativeTest):
    def check(self, *command: Word, stdin: bytes = b"") -> Counted:
        counted = self.same_as_plain(command, stdin=stdin)
        self.assertNotEqual(counted.done.stdout, b"")
        self.assert_exact(counted)
        return counted

    def test_gzip(self) -> None:
        self.check("gzip", "-c", stdin=TEXT)

    def test_xz_with_threads(self) -> None:
        counted = self.check("xz", "-1", "--threads=4", "--block-size=64KiB", stdin=TEXT)
        self.assertIn("several threads", counted.warnings)

    def test_sqlite(self) -> None:
        self.check("sqlite3", ":memory:", """
            with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)
            select i % 7, sum(i * i), group_concat(distinct i % 3) from n group by 1""")

    def test_perl_with_a_module_a_child_and_an_alarm(self) -> None:
        counted = self.check("perl", "-MPOSIX", "-e", """
            $seen{$_}++ for split ' ', <STDIN>;
            eval { local $SIG{ALRM} = sub { die "rang\\n" }; kill ALRM => $$; sleep 5 };
            print scalar(keys %seen), floor(2.5), $@, `echo child`; exit 3""", stdin=TEXT)
        self.assertEqual(counted.status, 3)

    def test_python_with_threads_a_process_and_generated_code(self) -> None:
        self.check("python3", "-I", "-c", """if True:
            import ctypes, json, subprocess, threading, time
            sums = []
            threads = [threading.Thread(target=lambda: sums.append(sum(range(99999))))
                       for _ in range(4)]
            [thread.start() for thread in threads], [thread.join() for thread in threads]
            double = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda number: 2 * number)
            print(json.dumps(sums), double(21), time.time() > 0,
                  subprocess.run(["echo", "child"], capture_output=True).stdout)""")

    def test_bash_with_a_pipeline(self) -> None:
        self.check("bash", "-c", """
            trap 'echo trapped' USR1; kill -USR1 $$
            tr ' ' '\\n' | sort -n | uniq -c | head -n 3; echo "${PIPESTATUS[0]} $(exit 4; :)"
            missing-command; yes | head -n 1; exit 9""", stdin=TEXT)

    def test_gpp_compiling_a_file(self) -> None:
        self.check("g++", "-O2", "-w", "-S", "-o", "-", f"-I{ROOT}", PROGRAMS / "small.cpp")


if __name__ == "__main__":
    main()
