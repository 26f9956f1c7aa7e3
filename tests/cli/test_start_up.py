import os
import platform
import subprocess
import sys

import pytest

import blueprintgen

SLOW = (
    "bz2, importlib.metadata, jinja2.compiler, jinja2.lexer, jinja2.parser, lzma, msgspec.inspect, "
    "platform, pprint, textwrap, typing_extensions"
)


def python(*arguments, cwd):
    command = [sys.executable, *arguments]
    environment = os.environ | {"TMPDIR": str(cwd)}  # No template is compiled there yet.
    return subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, text=True, check=True
    )


def modules_loaded_by(*arguments, cwd):
    lines = python("-v", "-m", "blueprintgen", *arguments, cwd=cwd).stderr.splitlines()
    return {line.split("'")[1] for line in lines if line.startswith("import '")}


def test_only_the_first_run_loads_the_template_compiler(tmp_path):
    first, second = (
        modules_loaded_by("new", "--preset", "a4-gke", "--out", f"{run}/train", cwd=tmp_path)
        for run in ("first", "second")
    )
    assert {"jinja2.compiler", "jinja2.lexer", "jinja2.parser"} <= first
    assert {"cerberus", "jinja2", "msgspec", "shutil", "uuid"} <= second
    assert second & set(SLOW.split(", ")) == set()
    blueprintgen.new("a4-gke", tmp_path / "api/train")  # The API imports all as usual.
    runs = ("first", "second", "api")
    assert len({(tmp_path / run / "train/blueprint.yaml").read_text() for run in runs}) == 1


def test_a_command_that_reads_no_spec_loads_no_library_for_one(tmp_path):
    loaded = modules_loaded_by("--help", cwd=tmp_path)
    assert loaded & {"click", "cerberus", "jinja2"} == {"click"}


@pytest.mark.parametrize("before", ["", f"import {SLOW}"])
def test_the_slow_modules_still_work_afterwards(tmp_path, before):
    script = f"""{before}
from blueprintgen.start_up import import_libraries
import_libraries(["new"])
import {SLOW}
print(importlib.metadata.version("pytest"), platform.python_version())
"""
    expected = [pytest.__version__, platform.python_version()]
    assert python("-c", script, cwd=tmp_path).stdout.split() == expected
