"""The commands of the README, and of every page that is not a task's."""

import unittest

from tests.commands.manual.pages import PAGES, TASKS
from tests.commands.manual.shell import PageTest


class OtherPages(PageTest):
    def test_commands_do_what_is_shown(self) -> None:
        for page in PAGES:
            if page not in TASKS:
                self.follow(page)


if __name__ == "__main__":
    unittest.main()
