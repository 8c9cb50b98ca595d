"""What only firmware has: interrupts, and room that a linker script reserves."""

import re
import unittest

from tests.support.memory import build, compiler_frames, frames_of, memory, observe


class Firmware(unittest.TestCase):
    def test_a_cortex_m_stacks_an_exception_frame(self) -> None:
        # Armv7-M pushes 8 words, and 18 more once the FPU is in use.
        cases: list[tuple[str, list[str], int]] = [
            ("cortex-m0", [], 32), ("cortex-m4", [], 32), ("cortex-m4", ["float"], 104)]
        for target, arguments, pushed in cases:
            with self.subTest(target=target, pushed=pushed):
                program = build("interrupts-bare.c", target, "-O2")
                sizes = compiler_frames(program)
                seen = observe(program, *arguments)
                chain = frames_of(seen.detail["in_main"])
                self.assertEqual(chain[:2], [("main", sizes["main"]), ("wait", sizes["wait"])])
                self.assertEqual(chain[-1][0], "tick")
                self.assertEqual(seen.numbers["stack_main"],
                                 pushed + sum(sizes[name] for name, _ in chain))
                self.assertIsNone(seen.bound("stack_peak"))

    def test_a_main_with_no_frame_holds_its_handlers(self) -> None:
        # The core pushes 32 bytes. Armv6-M saves two registers to make so large a frame.
        for target, depth in ("cortex-m0", 32 + 8 + 3000), ("cortex-m4", 32 + 3000):
            with self.subTest(target=target):
                seen = observe(build("idle-bare.c", target, "-O2"))
                self.assertEqual(frames_of(seen.detail["in_main"]),
                                 [("main", 0), ("SysTick_Handler", depth)])
                self.assertEqual(seen.numbers["stack_main"], depth)

    def test_a_cortex_a_has_its_handlers_on_some_stack(self) -> None:
        for target in ["cortex-a9", "cortex-a15", "cortex-a53"]:
            with self.subTest(target=target):
                program = build("interrupts-bare.c", target, "-O2")
                sizes = compiler_frames(program)
                seen = observe(program)
                frames = dict(pair for stack in seen.detail["stacks"] for pair in frames_of(stack))
                for name in ["wait", "tick"]:
                    self.assertEqual(frames[name], sizes[name])
                self.assertIsNone(seen.bound("stack_peak"))

    def test_what_a_task_switch_saves_counts_as_paint_shows_it(self) -> None:
        seen = observe(build("tasks-bare.c", "cortex-m4", "-O2"))
        painted = {int(top, 16): int(used)
                   for top, used in re.findall(r"^task (\w+) (\d+)$", seen.out, re.MULTILINE)}
        self.assertEqual({stack["top"]: stack["peak"] for stack in seen.detail["stacks"][:2]},
                         painted)

    def test_what_a_cortex_a_saves_through_another_register_counts(self) -> None:
        seen = observe(build("saving-bare.c", "cortex-a15", "-O2"))
        self.assertEqual(seen.numbers["stack_main"], 8 + 2048 + 12 * 4 + 32 * 8)

    def test_an_outgrown_stack_is_told(self) -> None:
        program = build("frames.c", "cortex-m4", "-O2", "-Wl,--defsym=__stack_size=4096")
        seen = observe(program, "nested")
        self.assertEqual(seen.numbers["stack_reserved"], 4096)
        self.assertIn(f"the stack outgrew what the linker script reserves: "
                      f"{seen.numbers['stack_peak']:,} of 4,096 bytes", seen.warnings)
        self.assertFalse(seen.run["complete"])
        self.assertEqual(observe(program).warnings, "")

    def test_with_no_run_a_worst_case_that_does_not_fit_is_told(self) -> None:
        seen = memory("--static", build("frames.c", "cortex-m4", "-O2",
                                        "-Wl,--defsym=__stack_size=4096"))
        self.assertIn(f"does not fit what the linker script reserves: "
                      f"{seen.numbers['stack_static']:,} of 4,096 bytes", seen.warnings)
        self.assertEqual(memory("--static", build("frames.c", "cortex-m4", "-O2")).warnings, "")

    def test_with_no_run_the_file_must_still_fit_its_target(self) -> None:
        program = build("frames.c", "cortex-m4", "-O2")
        for target, status, words in (("cortex-a53", 126, "does not run"),
                                      ("cortex-a9", 126, "for a Cortex-M"),
                                      ("x86_64", 125, "not built for"),
                                      ("armv7", 125, "not built for")):
            with self.subTest(target):
                seen = memory("--static", "--target", target, program, status=status)
                self.assertIn(words, seen.err)
        self.assertEqual(memory("--static", "--target", "cortex-m4", program).numbers,
                         memory("--static", program).numbers)
        seen = memory("--static", "--target", "cortex-a15", "--ram", "1M",
                      build("frames.c", "cortex-a15", "-O2"), status=126)
        self.assertIn("bytes of RAM", seen.err)

    def test_a_run_says_what_it_is_of(self) -> None:
        program = build("frames.c", "cortex-a53", "-O2")
        whole = memory("--static", program)
        self.assertEqual(whole.run["engine"]["subject"], "all")
        self.assertNotIn("Cortex-M", whole.warnings)
        part = memory("--static", "--function", "outer", "--function", "inner", program)
        self.assertEqual(part.run["engine"]["subject"], "--function inner --function outer")

    def test_an_outgrown_heap_is_told(self) -> None:
        seen = observe(build("own_heap-bare.c", "cortex-m4", "-O2", "-Wl,--defsym=__heap_size=512"))
        self.assertEqual([seen.numbers["heap_peak"], seen.numbers["heap_reserved"]], [1400, 512])
        self.assertIn("the heap outgrew", seen.warnings)
        self.assertFalse(seen.run["complete"])

    def test_a_run_that_is_stopped_on_purpose_is_whole(self) -> None:
        program = build("frames.c", "cortex-m4", "-O2")
        sizes = compiler_frames(program)
        seen = observe("--stop-at", "inner", program, "nested")
        self.assertEqual(seen.numbers["stack_main"], sizes["main"] + sizes["outer"])


if __name__ == "__main__":
    unittest.main()
