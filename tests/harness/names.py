"""What an answer cell may do to a lesson's variables. The lesson tests call this in the kernel."""

from types import ModuleType

import numpy as np
from IPython import get_ipython


def spoil_likely_names() -> None:
    """Overwrite every variable whose name an answer could plausibly pick.

    That is any short name of one word, unless it stands for a module or a class, and three
    of Python's own. An array is first spoiled in place.
    """
    shell = get_ipython()
    for name in shell.run_line_magic("who_ls", ""):
        imported = isinstance(shell.user_ns[name], ModuleType | type) or name == "exercises"
        if "_" not in name and len(name) < 12 and not imported:
            if isinstance(value := shell.user_ns[name], np.ndarray) and value.flags.writeable:
                value[...] = 7
            shell.user_ns[name] = "spoiled by an answer"
    shell.user_ns.update(sum=0, max=0, min=0)


def restore_builtins() -> None:
    """The printed solutions and the tests use them."""
    for name in ("sum", "max", "min"):
        get_ipython().user_ns.pop(name, None)
