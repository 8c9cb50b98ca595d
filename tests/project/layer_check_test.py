"""tests/layers.cmake fails on each kind of breach, in a small made-up source tree."""

import subprocess
import unittest

from scratch import ROOT, ScratchTest


class LayerCheck(ScratchTest):
    def setUp(self) -> None:
        super().setUp()
        self.layers = {
            "base": "harness/base:",
            "model": "harness/result:base",
            "trace": "harness/trace:base",
            "plugin": "backends/qemu/plugin:trace",
            "qemu": "backends/qemu:base,model,plugin",
            "runner": "backends/runner:model",
            "report": "harness/report:model",
        }
        self.write("harness/result/result.hpp", '#include "harness/base/error.hpp"\n')
        self.write("backends/qemu/run.cpp", '#include "harness/result/result.hpp"\n'
                                            '#include "backends/qemu/plugin/table.hpp"\n')
        self.write("backends/qemu/plugin/main.cpp", '#include <vector>\n'
                                                    '#include "harness/trace/block.hpp"\n'
                                                    '// #include "harness/result/result.hpp"\n')

    def check(self) -> subprocess.CompletedProcess[str]:
        layers = "|".join(f"{name}:{rest}" for name, rest in self.layers.items())
        return subprocess.run(["cmake", f"-DROOT={self.folder}", f"-DLAYERS={layers}", "-P",
                               ROOT / "tests/layers.cmake"], capture_output=True, text=True)

    def assert_fails(self, message: str) -> None:
        run = self.check()
        self.assertNotEqual(run.returncode, 0)
        self.assertIn(message, run.stderr)

    def test_a_sound_tree_passes(self) -> None:
        run = self.check()
        self.assertEqual((run.returncode, run.stderr), (0, ""))

    def test_an_undeclared_include_fails_however_it_is_spelt(self) -> None:
        for line in ['#include "harness/result/result.hpp"', "# include <harness/result/result.hpp>",
                     '#include "../model/result.hpp"']:
            with self.subTest(line):
                self.write("harness/base/file.cpp", line)
                self.assert_fails("harness/base/file.cpp includes harness/result/result.hpp, but "
                                  "model is not in the USES of base")

    def test_a_nested_layer_does_not_inherit_the_uses_of_its_parent(self) -> None:
        self.write("backends/qemu/plugin/main.cpp", '#include "harness/result/result.hpp"\n')
        self.assert_fails("model is not in the USES of plugin")

    def test_uses_against_the_flow_fail(self) -> None:
        for layer, used in [("base", "model"), ("report", "qemu"), ("report", "runner"),
                            ("runner", "qemu"), ("qemu", "report")]:
            with self.subTest(layer=layer, used=used):
                sound = self.layers[layer]
                self.layers[layer] = f"{sound.split(':')[0]}:{used}"
                self.assert_fails(f"layer {layer} uses {used}, against the flow")
                self.layers[layer] = sound

    def test_a_cycle_within_one_rank_fails(self) -> None:
        self.layers["model"] += ",trace"
        self.layers["trace"] += ",model"
        self.assert_fails("layer trace is part of a cycle")

    def test_source_outside_every_layer_fails(self) -> None:
        self.write("harness/utils/misc.cpp", "")
        self.assert_fails("harness/utils/misc.cpp is in no layer")

    def test_a_layer_of_an_unknown_kind_fails(self) -> None:
        self.layers["utils"] = "harness/utils:"
        self.assert_fails("layer utils has no place in the flow")


if __name__ == "__main__":
    unittest.main()
