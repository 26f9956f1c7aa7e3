import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

import blueprintgen
from blueprintgen import catalog
from blueprintgen.cli import COMMANDS, main
from blueprintgen.cli.presets import CAPACITY_HEADER, capacity_row
from blueprintgen.tables import markdown_table


def test_version(cli):
    assert cli("--version").stdout == f"blueprintgen, version {blueprintgen.__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(cli, command):
    example = cli(command, "--help").stdout.partition("Example")[2]
    assert f"blueprintgen {command}" in example


@pytest.mark.parametrize(
    ("words", "start", "expected"),
    [
        (["new", "--preset"], "a4x-max-s", ["a4x-max-slurm"]),
        (["new", "--capacity"], "s", ["spot"]),
        (["presets"], "tpu-7", ["tpu-7x-gke"]),
        (["explain"], "local-s", ["local-state"]),
        (["check", "--ignore"], "blank-v", ["blank-variable"]),
    ],
)
def test_completion_knows_presets_and_rules(words, start, expected):
    found = ShellComplete(main, {}, "blueprintgen", "").get_completions(words, start)
    assert [item.value for item in found] == expected


def test_new_loads_only_what_it_needs(tmp_path):
    script = (
        "import sys; from blueprintgen.cli import main\n"
        "main(['new', '--preset', 'a4-gke'], standalone_mode=False)\n"
        "from blueprintgen import catalog\n"
        "print(catalog.accelerator.cache_info().currsize, *sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    parsed, *modules = done.stdout.splitlines()[-1].split()
    assert parsed == "1"
    unwanted = (
        "blueprintgen.api",
        "blueprintgen.cli.questions",
        "google.",
        "blueprintgen.preflight",
        "blueprintgen.sizing",
        "blueprintgen.plan.targets.slurm",
    )
    assert [name for name in modules if name.startswith(unwanted)] == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_an_error_in_one_line():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [sys.executable, "-m", "blueprintgen", "schema"], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode
    assert done.stderr.startswith(b"Error: cannot write the output: No space left on device\n")
    assert b"Traceback" not in done.stderr


def test_presets_as_json(cli):
    presets = {each["name"]: each for each in json.loads(cli("presets", "--format", "json").stdout)}
    assert len(presets) == 55
    assert presets["a4-vm"] == {
        "name": "a4-vm",
        "accelerator": "a4",
        "target": "vm",
        "capacity": ["reservation", "spot"],
        "caveat": None,
    }
    with_caveats = {name for name, each in presets.items() if each["caveat"]}
    assert with_caveats >= {"a3-edge-gke", "a3-edge-vm", "tpu-v3-gke", "a4x-max-vm", "a4x-max-mig"}


def test_one_preset_lists_its_machines(cli):
    assert "g4-standard-6    0.125 x nvidia-rtx-pro-6000" in cli("presets", "g4-gke").stdout
    assert cli("presets", "g5-gke").exit_code == 1


def test_the_manual_has_the_capacity_table(cli, generated_section):
    presets = catalog.all_presets()
    assert len(cli("presets").stdout.partition("\n\n")[0].splitlines()) == len(presets) + 1
    generated_section(
        "docs/presets.md", "capacity", markdown_table(CAPACITY_HEADER, map(capacity_row, presets))
    )
    caveats = [(preset.name, preset.caveat) for preset in presets if preset.caveat]
    generated_section("docs/presets.md", "caveats", markdown_table(("preset", "caveat"), caveats))


def test_no_summary_in_the_help_is_cut_off(cli):
    lines = cli("--help", terminal_width=80).stdout.partition("Commands:\n")[2].splitlines()
    assert len(lines) == 12
    assert all(line.endswith(".") and "..." not in line for line in lines)


@pytest.mark.parametrize("command", [["check"], ["show"], ["diff", "/dev/null"]])
def test_a_folder_stands_for_its_blueprint(cli, command):
    cli("new", "--preset", "g2-vm", "--out", "lab")
    by_folder, by_file = (cli(*command, path) for path in ("lab", "lab/blueprint.yaml"))
    assert (by_folder.exit_code, by_folder.stdout) == (0, by_file.stdout)
