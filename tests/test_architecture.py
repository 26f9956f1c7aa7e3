"""The shape of the package, as docs/architecture.md gives it."""

import ast

import pytest

from blueprintgen import catalog
from blueprintgen.blueprint.kinds import ModuleKind
from blueprintgen.catalog.targets import TargetId
from blueprintgen.cloud.storage import StorageType
from blueprintgen.spec.storage import KINDS, Store
from tests.support import ROOT

PACKAGE = ROOT / "blueprintgen"
WRITING = {"spec", "plan", "render"}
READING = {"blueprint", "rules", "report", "impact", "preflight"}


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text("utf-8")))


def imported_by(part):
    """The parts of the package that one part imports, inside functions too."""
    names = set()
    for path in [*PACKAGE.glob(f"{part}/**/*.py"), *PACKAGE.glob(f"{part}.py")]:
        for node in nodes_of(path):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                names |= {f"{node.module}.{alias.name}" for alias in node.names}
    return {name.split(".")[1] for name in names if name.startswith("blueprintgen.")}


def reached_from(parts):
    reached, waiting = set(), set(parts)
    while waiting:
        reached |= waiting
        waiting = set().union(*map(imported_by, waiting)) - reached
    return reached


@pytest.mark.parametrize(("half", "other"), [(WRITING, READING), (READING, WRITING)])
def test_neither_half_imports_the_other_even_through_a_shared_module(half, other):
    reached = reached_from(half)
    assert {"catalog", "findings"} <= reached
    assert not reached & other


def test_every_target_has_a_preset_file_and_a_template():
    templates = {path.name for path in (ROOT / "templates" / "blueprint").glob("*.j2")}
    assert catalog.target_ids() == sorted(TargetId)
    assert {f"{target}.yaml.j2" for target in TargetId} <= templates


def test_every_type_of_storage_has_a_record():
    assert {record.type for record in KINDS} == set(StorageType)


@pytest.mark.parametrize("record", KINDS)
def test_a_record_has_the_alert_and_the_restore_command_that_its_keys_call_for(record):
    if "size_gib" in record.keys:
        assert record.noun
        assert '=~"a|b"' in record.percent_used("a|b")
    assert (record.restore is not Store.restore) == ("backups" in record.keys)


def test_every_kind_that_the_code_names_is_that_of_a_known_module():
    interfaces = (PACKAGE / "blueprint" / "interfaces").glob("*/*.json")
    known = {path.stem.removeprefix("schedmd-slurm-gcp-v6-") for path in interfaces}
    assert set(ModuleKind) - known == {"", "gpu-mig", "gpu-cloud-run"}
