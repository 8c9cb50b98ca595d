"""tests/layers.py fails on each kind of breach, in a small made-up source tree."""

import subprocess
import sys
import unittest

from tests.support.case import ScriptTest
from tests.support.paths import ROOT
from tests.support.process import Done


class LayerCheck(ScriptTest):
    def setUp(self) -> None:
        super().setUp()
        self.layers = {
            "base": "harness/base:",
            "result": "harness/result:base",
            "trace": "harness/trace:base",
            "plugin": "backends/qemu/plugin:trace",
            "qemu": "backends/qemu:base,result,plugin",
            "runner": "backends/runner:result",
            "report": "harness/report:result",
        }
        self.write("harness/result/result.hpp", '#include "harness/base/error.hpp"\n')
        self.write("backends/qemu/run.cpp", '#include "harness/result/result.hpp"\n'
                                            '#include "backends/qemu/plugin/table.hpp"\n')
        self.write("backends/qemu/plugin/main.cpp", '#include <vector>\n'
                                                    '#include "harness/trace/block.hpp"\n'
                                                    '// #include "harness/result/result.hpp"\n')

    def check(self) -> Done:
        layers = "|".join(f"{name}:{rest}" for name, rest in self.layers.items())
        return subprocess.run([sys.executable, ROOT / "tests/layers.py", self.folder, layers],
                              capture_output=True, text=True)

    def assert_fails(self, message: str) -> None:
        run = self.check()
        self.assertNotEqual(run.returncode, 0)
        self.assertIn(message, run.stderr)

    def test_a_sound_tree_passes(self) -> None:
        run = self.check()
        self.assertEqual((run.returncode, run.stderr), (0, ""))

    def test_an_undeclared_include_fails_however_it_is_spelt(self) -> None:
        for line in ['#include "harness/result/result.hpp"', '#include "../result/result.hpp"',
                     "# include <harness/result/result.hpp>",
                     '#define HARNESS_PROBE_HEADER "../result/result.hpp"']:
            with self.subTest(line):
                self.write("harness/base/file.cpp", line)
                self.assert_fails("harness/base/file.cpp includes harness/result/result.hpp, but "
                                  "result is not in the USES of base")

    def test_a_nested_layer_does_not_inherit_the_uses_of_its_parent(self) -> None:
        self.write("backends/qemu/plugin/main.cpp", '#include "harness/result/result.hpp"\n')
        self.assert_fails("result is not in the USES of plugin")

    def test_uses_against_the_flow_fail(self) -> None:
        for layer, used in [("base", "result"), ("report", "qemu"), ("report", "runner"),
                            ("runner", "qemu"), ("qemu", "report")]:
            with self.subTest(layer=layer, used=used):
                sound = self.layers[layer]
                self.layers[layer] = f"{sound.split(':')[0]}:{used}"
                self.assert_fails(f"layer {layer} uses {used}, against the flow")
                self.layers[layer] = sound

    def test_a_cycle_within_one_rank_fails(self) -> None:
        self.layers["result"] += ",trace"
        self.layers["trace"] += ",result"
        self.assert_fails("these layers use one another in a circle: result -> trace -> result")

    def test_files_of_one_layer_that_include_one_another_fail(self) -> None:
        self.write("harness/base/a.hpp", '#include "b.hpp"')
        self.write("harness/base/b.hpp", '#include "harness/base/a.hpp"')
        self.assert_fails("harness/base/a.hpp -> harness/base/b.hpp -> harness/base/a.hpp")

    def test_a_header_that_users_include_cannot_reach_into_the_tool(self) -> None:
        self.layers["headers"] = "harness/harness.h:"
        self.write("harness/harness.h", '#include "result/result.hpp"')
        self.assert_fails("result is not in the USES of headers")
        self.layers["headers"] += "result"
        self.assert_fails("layer headers uses result, against the flow")

    def test_source_outside_every_layer_fails(self) -> None:
        self.write("harness/utils/misc.cpp", "")
        self.assert_fails("harness/utils/misc.cpp is in no layer")

    def test_a_layer_of_an_unknown_kind_fails(self) -> None:
        self.layers["utils"] = "harness/utils:"
        self.assert_fails("layer utils has no place in the flow")


if __name__ == "__main__":
    unittest.main()
