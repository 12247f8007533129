"""`qae train` as a process that outlives the screen, and its log."""

import fcntl
import subprocess
import sys
from pathlib import Path


class TrainingRun:
    """The process inherits a lock on its log, so any later screen can tell whether it still runs."""

    def __init__(self, types: Path) -> None:
        self._types, self.log = types, types.with_suffix(".train.log")

    def start(self) -> None:
        if self.running:
            return
        with self.log.open("w") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX)
            command = [sys.executable, "-P", "-m", "qae_cli", "train", f"--types={self._types}"]
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream, start_new_session=True)

    @property
    def running(self) -> bool:
        if not self.log.exists():
            return False
        with self.log.open() as stream:
            try:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except OSError:
                return True
        return False

    def lines(self) -> list[str]:
        """The log, with each task's progress as its latest line alone."""
        lines = self.log.read_text(errors="replace").splitlines() if self.log.exists() else []
        return list({line.partition(":")[0] if "%" in line else line: line for line in lines}.values())
