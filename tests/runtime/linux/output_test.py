"""Where HARNESS_OUTPUT sends the wire format, and what happens if it cannot."""

import socket
import unittest

from tests.runtime.linux.recorder import GCC, linked
from tests.support.paths import new_path
from tests.support.process import Done, run
from tests.support.wire import parse

PROGRAM = linked(f"{GCC} -O0", "scenarios.c")


def run_to(output: object, *scenarios: str) -> Done:
    return run(PROGRAM, "figures", *scenarios, HARNESS_EVENTS="page-faults",
               HARNESS_OUTPUT=str(output))


class Output(unittest.TestCase):
    def assert_records(self, text: str) -> None:
        self.assertEqual([report.figures("total") for report in parse(text)], [{"figures": (91,)}])

    def assert_table_instead(self, output: object, cause: str) -> None:
        complaint, table = run_to(output).stderr.split("\n", 1)
        self.assertIn(f"harness: cannot write the regions to '{output}': {cause}", complaint)
        self.assertRegex(table, r"^\n regions of scenarios(?s:.*) 91 ")

    def test_an_old_file_is_replaced(self) -> None:
        path = new_path("wire")
        path.write_text("old\n" * 1000)
        self.assertEqual(run_to(path).stderr, "")
        self.assert_records(path.read_text())

    def test_a_relative_path_holds_after_chdir(self) -> None:
        path = new_path("wire")
        run_to(f"{path.parent.name}/wire", "moves")
        self.assert_records(path.read_text())

    def test_a_file_that_was_removed_meanwhile_is_made_again(self) -> None:
        path = new_path("wire")
        run_to(path, "removes-output")
        self.assert_records(path.read_text())

    def test_standard_output(self) -> None:
        self.assert_records(run_to("-").stdout)

    def test_an_unwritable_path(self) -> None:
        self.assert_table_instead(new_path("missing") / "wire", "No such file or directory")
        self.assert_table_instead(new_path("wire").parent, "Is a directory")

    def test_tcp(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(30)
            self.assertEqual(run_to(f"tcp://127.0.0.1:{server.getsockname()[1]}").stderr, "")
            with server.accept()[0] as connection, connection.makefile() as stream:
                self.assert_records(stream.read())

    def test_a_port_that_refuses(self) -> None:
        with socket.socket() as not_listening:
            not_listening.bind(("127.0.0.1", 0))
            self.assert_table_instead(f"tcp://127.0.0.1:{not_listening.getsockname()[1]}",
                                      "Connection refused")

    def test_an_address_without_a_port(self) -> None:
        self.assert_table_instead("tcp://127.0.0.1", "Destination address required")


if __name__ == "__main__":
    unittest.main()
