"""An arm64 Linux guest whose kernel drives QEMU's PMU, which counts instructions exactly."""

import shutil
import subprocess
import sys
from pathlib import Path

from .process import BenchError
from .workspace import ROOT, system_program

KERNELS = Path("/usr/lib/debian-installer/images")
KERNEL = max(KERNELS.glob("*/arm64/text/debian-installer/arm64/linux"), default=KERNELS / "none")
TIMEOUT_SECONDS = 600
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
dmesg -n 1
# At Debian's level of 3, PAPI turns itself off even for root.
sysctl -qw kernel.perf_event_paranoid=2 kernel.perf_user_access=1
echo BEGIN-OUTPUT
{command}
echo END-OUTPUT
poweroff -f
"""


class Guest:
    """A root file system in `image`, with BusyBox. `packages` has Debian's, unpacked."""

    def __init__(self, folder: Path, *packages: str) -> None:
        self._folder = folder
        self.image = folder / "image"
        self.packages = folder / "packages"
        if not KERNEL.exists():
            raise BenchError("there is no arm64 kernel; see scripts/packages/bench.txt")
        subprocess.run([ROOT / "scripts" / "fetch-arm64", self.packages, "busybox-static",
                        *packages], stdout=sys.stderr, check=True)
        for name in ("bin", "dev", "lib", "proc", "sys"):
            (self.image / name).mkdir(parents=True)
        shutil.copy(self.packages / "bin" / "busybox", self.image / "bin")

    def library_folders(self) -> list[Path]:
        return [self.packages / name / "aarch64-linux-gnu" for name in ("usr/lib", "lib")]

    def add_libraries(self, program: Path) -> None:
        """Copies in the shared libraries that `program` needs, and theirs."""
        dynamic = subprocess.run([system_program("aarch64-linux-gnu-objdump"), "-p", program],
                                 capture_output=True, text=True, check=True).stdout
        for name in (line.split()[1] for line in dynamic.splitlines() if " NEEDED " in line):
            copy = self.image / "lib" / name
            if copy.exists():
                continue
            found = [path for folder in self.library_folders() if (path := folder / name).exists()]
            if not found:
                raise BenchError(f"the arm64 packages lack {name}, which {program.name} needs")
            shutil.copy(found[0], copy)
            self.add_libraries(copy)

    def run(self, command: str) -> str:
        """Boots, and returns what the shell command printed. It may read the PMU with `mrs`."""
        init, initrd = self.image / "init", self._folder / "initrd"
        init.write_text(INIT.format(command=command))
        init.chmod(0o755)
        names = "\n".join(str(path.relative_to(self.image)) for path in self.image.rglob("*"))
        subprocess.run([system_program("cpio"), "--quiet", "-o", "-H", "newc", "-R", "0:0", "-O",
                        initrd], input=names, text=True, cwd=self.image, check=True)
        try:
            qemu = subprocess.run(
                [system_program("qemu-system-aarch64"), "-M", "virt", "-cpu", "cortex-a53", "-m",
                 "512", "-nic", "none", "-display", "none", "-monitor", "none", "-serial", "stdio",
                 "-no-reboot", "-icount", "shift=0,sleep=off", "-kernel", KERNEL, "-initrd", initrd,
                 "-append", "console=ttyAMA0 quiet panic=-1"],
                stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                text=True, errors="replace", timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired as error:
            raise BenchError(f"the guest did not finish in {TIMEOUT_SECONDS} s") from error
        output, finished, _ = qemu.stdout.partition("BEGIN-OUTPUT\n")[2].partition("END-OUTPUT\n")
        if not finished:
            raise BenchError(f"the guest did not finish: {qemu.stdout[-1000:]}")
        return output
