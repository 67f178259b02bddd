"""What an answer cell may do to a lesson's variables. The lesson tests call this in the kernel."""

from types import ModuleType

from IPython import get_ipython


def spoil_likely_names() -> None:
    """Overwrite every variable whose name an answer could plausibly pick.

    That is any short name of one word, unless it stands for a module or a class.
    """
    shell = get_ipython()
    for name in shell.run_line_magic("who_ls", ""):
        imported = isinstance(shell.user_ns[name], ModuleType | type) or name == "exercises"
        if "_" not in name and len(name) < 12 and not imported:
            shell.user_ns[name] = "spoiled by an answer"
