"""Run cells in a fresh kernel, strictly: errors, warnings and stderr all raise."""

import ast
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import KernelManager
from nbformat import NotebookNode
from nbformat.v4 import output_from_msg

from deeprecover_course.classroom.saving import WIDGET_VIEW as WIDGET_VIEW
from deeprecover_course.classroom.saving import make_still

_TIMEOUT = 900  # seconds


class CellError(Exception):
    """A cell, or a callback that it set off, raised, warned or wrote to stderr."""


class Kernel:
    """A running kernel; get one from `fresh_kernel`."""

    def __init__(self, client: BlockingKernelClient) -> None:
        self._client = client

    def run(self, code: str) -> list[NotebookNode]:
        """Run one cell and return its outputs.

        Every message is read, so an error that Lab would send to an `Output` widget or to its
        log console is noticed too.
        """
        outputs: list[NotebookNode] = []
        self._client.execute_interactive(
            code,
            allow_stdin=False,
            stop_on_error=False,
            timeout=_TIMEOUT,
            output_hook=lambda message: _collect(outputs, message),
        )
        for output in outputs:
            if output.output_type == "error":
                traceback = re.sub(r"\x1b\[[0-9;]*m", "", "\n".join(output.traceback))
                raise CellError(f"This cell raised:\n\n{code}\n\n{traceback}")
            if output.get("name") == "stderr":
                raise CellError(f"This cell wrote to stderr:\n\n{code}\n\n{output.text}")
        return outputs

    def evaluate(self, expression: str) -> Any:
        """The value of an expression that gives plain numbers, strings and containers."""
        outputs = self.run(f"__import__('builtins').print(({expression}).__repr__())")
        return ast.literal_eval(outputs[-1].text.splitlines()[-1])


def _collect(outputs: list[NotebookNode], message: dict[str, Any]) -> None:
    if message["msg_type"] not in {"stream", "display_data", "execute_result", "error"}:
        return
    output = output_from_msg(message)
    # Where a stream is cut into messages depends on timing.
    if outputs and output.output_type == "stream" and outputs[-1].get("name") == output.name:
        outputs[-1].text += output.text
    else:
        outputs.append(output)


def still(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Make outputs fit to save, in place: each widget gives way to its picture."""
    for output in outputs:
        if "data" in output:
            make_still(output)
            if alt := output.metadata.get("image/png", {}).get("alt"):
                output.data["text/plain"] = alt
            elif "text/plain" in output.data:
                text = output.data["text/plain"]
                output.data["text/plain"] = re.sub(r" at 0x[0-9a-fA-F]+", "", text)
    return outputs


@contextmanager
def fresh_kernel() -> Iterator[Kernel]:
    """Start this Python as a kernel in an empty folder, with one thread and no user settings."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch, "work")
        folder.mkdir()
        environment = os.environ | {
            "DEEPRECOVER_NB_QUIET": "1",  # no progress bars
            "IPYTHONDIR": scratch,
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONHASHSEED": "0",
        }
        manager = KernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),
            connection_file=str(Path(scratch, "kernel.json")),
            # Kernels that start at once can pick the same TCP port; files cannot clash.
            transport="tcp" if os.name == "nt" else "ipc",
        )
        manager.start_kernel(cwd=str(folder), env=environment)
        client = manager.blocking_client()
        try:
            client.start_channels()
            client.wait_for_ready(timeout=_TIMEOUT)
            client.execute("__import__('warnings').simplefilter('error')", silent=True)
            yield Kernel(client)
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)
