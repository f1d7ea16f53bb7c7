"""Runs a command as a person does, on a terminal."""

import os
import pty
import subprocess
import termios
from contextlib import suppress

from tests.support.processes import COMMAND


def on_a_terminal(*words):
    """All that reached the screen."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown = b""
    with subprocess.Popen([*COMMAND, *words], stdout=terminal, stderr=terminal), suppress(OSError):
        os.close(terminal)
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    return shown.decode()
