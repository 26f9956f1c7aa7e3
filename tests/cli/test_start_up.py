import platform
import subprocess
import sys

import pytest

SLOW = "bz2, importlib.metadata, lzma, platform, typing_extensions"


def python(*arguments, cwd):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True)


def test_the_program_does_without_the_slow_modules(tmp_path):
    done = python("-v", "-m", "blueprintgen", "new", "--preset", "a4-gke", cwd=tmp_path)
    lines = (line for line in done.stderr.splitlines() if line.startswith("import '"))
    loaded = {line.split("'")[1] for line in lines}
    assert {"cerberus", "msgspec", "shutil", "uuid"} <= loaded
    assert loaded & set(SLOW.split(", ")) == set()


@pytest.mark.parametrize("before", ["", f"import {SLOW}"])
def test_the_slow_modules_still_work_afterwards(tmp_path, before):
    script = f"""{before}
from blueprintgen.start_up import import_libraries
import_libraries()
import {SLOW}
print(importlib.metadata.version("pytest"), platform.python_version())
"""
    expected = [pytest.__version__, platform.python_version()]
    assert python("-c", script, cwd=tmp_path).stdout.split() == expected
