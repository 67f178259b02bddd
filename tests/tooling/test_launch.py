"""launch.py with a real venv and a real pip, on a tiny stand-in project that needs no network."""

import ast
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import launch

pytestmark = pytest.mark.xdist_group("launch")

# A build backend that logs each installation, and fails or hangs when a file tells it to.
BACKEND = """
import pathlib, time, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    with open("installs", "a") as log:
        log.write("x")
    if pathlib.Path("fail").exists():
        raise OSError("no network")
    while pathlib.Path("hang").exists():
        time.sleep(0.1)
    name = "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(pathlib.Path(folder, name), "w") as wheel:
        wheel.writestr("installed.py", "")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true")
        metadata = "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\nProvides-Extra: test"
        wheel.writestr("tiny-1.dist-info/METADATA", metadata)
    return name
"""
PROGRAM = """
import installed, json, os, sys
print(json.dumps([sys.prefix, sys.argv[1:], os.getcwd()]))
sys.exit({})
"""
FILES = {
    "pyproject.toml": '[build-system]\nrequires=[]\nbuild-backend="backend"\nbackend-path=["."]',
    "requirements.txt": "--no-index\n-e .\n",
    "constraints.txt": "",
    "backend.py": BACKEND,
    "deeprecover_course.py": PROGRAM.format(0),
    "tools/__init__.py": "",
    "tools/book.py": PROGRAM.format(0),
    "tools/check.py": PROGRAM.format(3),
}


@pytest.fixture
def project(tmp_path):
    root = tmp_path / "cours d'été"
    (root / "tools").mkdir(parents=True)
    shutil.copy(launch.__file__, root)
    for name, text in FILES.items():
        (root / name).write_text(text)
    return root


def start(project, *arguments):
    command = [sys.executable, project / "launch.py", *arguments]
    return subprocess.run(command, cwd=project.parent, capture_output=True, errors="replace")


def installs(project):
    log = project / "installs"
    return len(log.read_text()) if log.exists() else 0


@pytest.mark.slow
def test_installs_once_and_passes_options_on(project):
    first = start(project, "--port", "1234", "--name=a b")
    prefix, options, _ = json.loads(first.stdout.splitlines()[-1])
    assert os.path.samefile(prefix, project / ".venv")
    assert options == ["--folder", "deeprecover-lessons", "--port", "1234", "--name=a b"]
    assert start(project).returncode == 0
    assert installs(project) == 1

    # A folder is named from where the user stands, and nothing there is imported.
    (project.parent / "installed.py").write_text("raise SystemExit('a handed-in file ran')")
    for typed, passed in [
        (["update"], ["update", str(project / "deeprecover-lessons")]),
        (["update", "mine"], ["update", "mine"]),
        (["grade", "class", "--run"], ["grade", "class", "--run"]),
        (["book", "site"], ["site"]),
    ]:
        said = start(project, *typed).stdout.splitlines()[-1]
        assert json.loads(said)[1:] == [passed, str(project.parent)]

    # An extra that cannot be fetched leaves the course working.
    (project / "fail").touch()
    assert "installation failed" in start(project, "test").stderr
    assert start(project).returncode == 0
    (project / "fail").unlink()
    tested = start(project, "test", "-k", "03")
    assert tested.returncode == 3
    assert json.loads(tested.stdout.splitlines()[-1])[1] == ["-k", "03"]

    before = installs(project)
    start(project, "test")
    assert installs(project) == before
    (project / "constraints.txt").write_text("# changed")
    start(project)
    assert installs(project) == before + 1


@pytest.mark.slow
def test_an_interrupted_installation_is_repaired(project):
    (project / "hang").touch()
    with psutil.Popen([sys.executable, project / "launch.py"]) as launcher:
        while not installs(project):
            assert launcher.poll() is None
            time.sleep(0.1)
        for process in [launcher, *launcher.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    (project / "hang").unlink()
    debris = project / ".venv" / "half-a-package"
    debris.touch()
    assert start(project).returncode == 0
    assert not debris.exists()


def test_a_pip_that_dies_with_a_positive_status_is_not_trusted(project, monkeypatch):
    (project / ".venv").mkdir()
    monkeypatch.setattr(launch, "ROOT", project)
    monkeypatch.setattr(launch, "VENV", project / ".venv")
    monkeypatch.setattr(launch, "has_working_pip", lambda: True)
    monkeypatch.setattr(subprocess, "call", lambda *_, **__: 1)  # as after taskkill on Windows
    with pytest.raises(SystemExit, match="installation failed"):
        launch.set_up([])
    assert (project / ".venv" / "installed-course").read_text() == ""


def test_help_and_a_wrong_command_install_nothing(project):
    assert "binder-link" in start(project, "--help").stdout
    wrong = start(project, "slide")
    assert wrong.returncode == 1
    assert "no command 'slide'" in wrong.stderr
    assert not (project / ".venv").exists()


def test_an_old_python_is_explained(monkeypatch):
    ast.parse((launch.ROOT / "launch.py").read_text(), feature_version=(3, 6))
    monkeypatch.setattr(sys, "version_info", (3, 10, 13))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        launch.main([])
