"""Times a command and watches its memory, for every benchmark here."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

LABELWRIGHT = [sys.executable, "-m", "labelwright"]
ROOT = Path(__file__).resolve().parents[1]
_SHARED = ROOT.parent / "shared"
_RELEASE = "6c57724"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({self.cpu_seconds:.1f} s of CPU), {self.peak_megabytes:.0f} MB"


def run(command: Sequence[object], output: Path | None = None) -> Cost:
    """Runs a command that must succeed. Its standard output goes to `output`, or nowhere."""
    with (output or Path(os.devnull)).open("wb") as out:
        started = time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} exited with {process.returncode}")
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * bytes_per_unit / 1e6)


@contextmanager
def release() -> Iterator[Path]:
    """A folder with the source of 0.1.0, from this repository's history."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", _RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield Path(folder)


def shared(relative: str) -> Path:
    """A path in the evaluation material, which lies beside the checkout and is not part of it."""
    path = _SHARED / relative
    if not path.exists():
        print(f"Skipped: this benchmark needs {path}, which is absent.")
        sys.exit(0)
    return path


def peak_megabytes(process: int | str = "self") -> float:
    """Linux only. Not getrusage, whose peak starts at that of the parent process."""
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{process}/status").read_text())[0]) * 1024 / 1e6
