"""The programs that lint runs."""

import os
from pathlib import Path

# Layout and findings differ between versions, and the source is held to this one's.
CLANG_VERSION = 19


def clang_tool(name: str) -> str:
    """clang-NAME of that version or, on a system without it, the newest on PATH."""
    versions = {int(path.name.rpartition("-")[2]) for folder in os.get_exec_path()
                for path in Path(folder).glob(f"clang-{name}-[0-9][0-9]")}
    if not versions:
        return f"clang-{name}"
    return f"clang-{name}-{CLANG_VERSION if CLANG_VERSION in versions else max(versions)}"
