"""Running a handed-in notebook's code afresh, and hearing from the checks themselves."""

from __future__ import annotations

import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from typing import Any

import psutil
from IPython.core.getipython import get_ipython
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager

from deeprecover_nb._messages import QUIET_VARIABLE

from .. import LESSONS
from ..kit.checker import ExerciseSet, Feedback
from .handins import Cell, best

_STARTUP = 120  # seconds, which do not count against the student
_LOGGED = re.compile(r"(?m)^(\d+\.\d+) (passed|wrong|blank)$")


class _Stopped(Exception):
    """The kernel will run no more cells."""


def rerun(sources: Sequence[str], seconds: float) -> tuple[list[Cell], str | None]:
    """Run code in a new kernel and an empty folder: the cells that ran, and why any did not.

    Outputs are never received, so they can neither earn a mark nor fill this process's memory.
    Raises `RuntimeError` if no kernel starts.
    """
    cells: list[Cell] = []
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        open(Path(scratch, "marks"), "w+", encoding="utf-8", errors="replace") as log,
        _kernel(Path(scratch)) as client,
    ):
        listen = f"__import__('importlib').import_module({__name__!r})._log_checks({log.name!r})"
        try:
            if (error := _execute(client, listen, time.monotonic() + _STARTUP)) is not None:
                raise _Stopped(error)
        except _Stopped as problem:
            raise RuntimeError(f"it could not load the checks: {problem}") from None
        deadline, stopped = time.monotonic() + seconds, None
        for position, source in enumerate(sources, 1):
            try:
                error = _execute(client, source, deadline)
            except _Stopped as problem:
                error = stopped = f"{problem} in code cell {position} of {len(sources)}"
            cells.append(Cell(source, best(_LOGGED.findall(log.read())), error))
            if stopped:
                break
    return cells, stopped


def _log_checks(path: str) -> None:
    """In the kernel: write each check's result to a file, where it outlasts a crash."""
    check = ExerciseSet.check

    def logged(self: ExerciseSet, name: str, answer: Any) -> Feedback:
        feedback = check(self, name, answer)
        module = sys.modules.get(LESSONS.get(self.lesson, ""))
        if getattr(module, "exercises", None) is self:  # and not a set of the student's own making
            with open(path, "a", encoding="utf-8") as log:
                print(self[name].number, feedback.status, file=log)
        return feedback

    ExerciseSet.check = logged  # type: ignore[method-assign]
    shell: Any = get_ipython()
    shell.ask_exit = lambda: None  # a stray `exit()` does not cost the later answers


def _execute(client: BlockingKernelClient, code: str, deadline: float) -> str | None:
    """Run one cell, and return the text of its exception, if any."""
    client.execute(code.encode(errors="replace").decode(), allow_stdin=False, stop_on_error=False)
    while time.monotonic() < deadline:
        try:
            reply = client.get_shell_msg(timeout=0.2)
        except Empty:
            if not client.is_alive():
                raise _Stopped("the kernel died") from None
        else:
            if reply["msg_type"] == "execute_reply":
                content = reply["content"]
                return None if content["status"] == "ok" else str(content.get("evalue"))
    raise _Stopped("the time ran out")


@contextmanager
def _kernel(scratch: Path) -> Iterator[BlockingKernelClient]:
    """This Python as a kernel, whichever the notebook asks for, without IPython's settings."""
    (folder := scratch / "work").mkdir()
    manager = KernelManager(
        kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
        connection_file=str(scratch / "kernel.json"),
        transport="tcp" if os.name == "nt" else "ipc",
    )
    environment = os.environ | {QUIET_VARIABLE: "1", "IPYTHONDIR": str(scratch)}
    manager.start_kernel(cwd=str(folder), env=environment, stdout=DEVNULL, stderr=DEVNULL)
    provisioner: Any = manager.provisioner
    client = BlockingKernelClient(parent=manager)
    try:
        client.load_connection_file(manager.connection_file)
        client.start_channels(stdin=False, hb=False, control=False)
        client.wait_for_ready(timeout=_STARTUP)
        client.iopub_channel.stop()
        yield client
    finally:
        # Shutting down ends the kernel's process group, which a child may have left.
        with suppress(psutil.Error):
            for child in psutil.Process(provisioner.pid).children(recursive=True):
                with suppress(psutil.Error):
                    child.kill()
        client.stop_channels()
        manager.shutdown_kernel(now=True)
