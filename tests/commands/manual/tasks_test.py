"""Each task page leads from a fresh checkout to the results that it shows."""

import unittest

from tests.commands.manual.pages import TASKS
from tests.commands.manual.shell import PageTest


class TaskPages(PageTest):
    def test_commands_do_what_is_shown(self) -> None:
        for page in TASKS:
            self.follow(page)


if __name__ == "__main__":
    unittest.main()
