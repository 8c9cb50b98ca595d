"""The hardware and the versions of the tools, without which a figure means little."""

import os
import platform
import re
import subprocess
from pathlib import Path

from . import markdown
from .workspace import C_FLAGS, system_program

PACKAGES = ["qemu-user", "valgrind", "linux-perf", "gcc", "gzip", "bzip2", "xz-utils", "sqlite3",
            "perl", "libpapi-dev", "qemu-system-arm", "uftrace", "binutils"]


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True,
                              env={**os.environ, "LC_ALL": "C"}).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown"


def describe(harness: Path) -> str:
    model = re.search(r"^\s*Model name:\s*(.+)", _output(system_program("lscpu")), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    rows = [
        ["CPU", f"{model[1] if model else 'unknown'}, {len(os.sched_getaffinity(0))} cores"],
        ["Memory", f"{memory / 2**30:.0f} GiB"],
        ["Kernel", f"Linux {platform.release()} {platform.machine()}"],
        ["Load average at the start", f"{os.getloadavg()[0]:.2f}"],
        ["harness", _output(str(harness), "--version")],
        *([name, _output("dpkg-query", "--show", "--showformat=${Version}", name)]
          for name in PACKAGES),
        ["Flags of bench/programs", f"`{' '.join(C_FLAGS)}`"],
    ]
    return markdown.table(["Item", "Value"], rows, numeric=False)
