"""What is here is promised to every script that uses it."""

import inspect
from pathlib import Path

import pytest

import blueprintgen
from tests.support import refused


def test_the_names_and_their_arguments():
    arguments = {
        name: list(inspect.signature(value).parameters)
        for name in blueprintgen.__all__
        if inspect.isfunction(value := getattr(blueprintgen, name))
    }
    assert arguments == {
        "check": ["blueprint", "deployment", "variables", "ignore", "toolkit"],
        "generate": ["spec", "check", "force", "replace", "upgrade", "toolkit"],
        "new": ["preset", "out", "settings"],
        "preset_names": [],
    }
    assert blueprintgen.Finding._fields == ("rule", "severity", "at", "message", "remedy")
    assert blueprintgen.Position._fields == ("file", "line", "column")


def test_new_generate_and_check(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    result = blueprintgen.new("g2-slurm", settings={"name": "demo", "pools.main.nodes": 4})
    assert result.folder == Path("clusters/demo")
    assert result.folder / "blueprint.yaml" in result.changed
    assert [warning.rule for warning in result.warnings] == ["blank-variable"] * 2
    assert blueprintgen.generate("clusters/demo/cluster.yaml", check=True).changed == ()
    [finding] = blueprintgen.check(
        "clusters/demo/blueprint.yaml", variables={"state_bucket": "acme-tfstate"}
    )
    assert (finding.rule, finding.severity) == ("blank-variable", blueprintgen.Severity.WARNING)
    assert capsys.readouterr() == ("", "")


def test_a_refusal_names_the_argument(tmp_path):
    [finding] = refused(blueprintgen.new, "g2-slurm", tmp_path, settings={"zone": "mars"})
    assert finding.at.file == "settings['zone']"
    assert refused(blueprintgen.check, "any.yaml", ignore=["no-such"])[0].rule == "unknown-rule"


def test_a_folder_stands_for_its_spec_or_its_blueprint(tmp_path):
    folder = blueprintgen.new("g2-vm", tmp_path / "demo").folder
    (folder / "README.md").unlink()
    assert blueprintgen.generate(folder).changed == (folder / "README.md",)
    assert {finding.at.file for finding in blueprintgen.check(folder)} == {
        str(folder / "blueprint.yaml")
    }


def test_dir_lists_the_functions_and_an_unknown_name_is_an_error():
    assert {"check", "generate", "new", "preset_names"} <= set(dir(blueprintgen))
    with pytest.raises(AttributeError, match="'blueprintgen' has no attribute 'Path'"):
        _ = blueprintgen.Path
