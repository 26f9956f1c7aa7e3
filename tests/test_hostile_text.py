"""Whatever a user types is refused or stays text, from the spec to the last place that shows it."""

import re
import subprocess
from collections import defaultdict
from urllib.parse import unquote

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from blueprintgen import InputError
from blueprintgen.findings import Position, error
from tests.support import FILLED, TEXT, make, refused

few = settings(max_examples=25)
FILE_NAMES = TEXT.filter(lambda text: text.strip(".") and not {"/", "\0"} & set(text))
FILE_NAMES = FILE_NAMES.filter(lambda text: len(text.encode()) < 200)


@few
@given(TEXT.filter(lambda text: "\r\n" not in text))
def test_an_environment_value(tmp_path_factory, text):
    cluster = make(tmp_path_factory.mktemp("env"), "g2-cloudrun", {"cloudrun.env": {"IT": text}})
    [service] = cluster.built.cloud_run_services
    assert service.module.value("env_vars")["IT"].plain() == text
    assert cluster.generate(check=True).changed == ()


@few
@given(TEXT | st.sampled_from(["0755", "0x1f", "1e3", "null", "no", "2026-01-01", "é", ""]))
@example("0755")
def test_a_label(tmp_path_factory, text):
    try:
        cluster = make(tmp_path_factory.mktemp("label"), "g2-vm", {"labels": {"it": text}})
    except InputError as failure:
        assert "refuses the label" in str(failure)
        assert not re.fullmatch("[-_a-z0-9é]{0,63}", text)
    else:
        assert cluster.built.variables["labels"]["it"].plain() == text


@pytest.mark.parametrize(
    "key", ["name", "project", "state_bucket", "storage.home.mount", "pools.main.reservation"]
)
def test_a_name_or_path_holds_nothing_that_a_shell_reads(tmp_path, key):
    start = "/acme" if key.endswith("mount") else "acme"
    for special in "$`'\"\\;|&<>(){}*#\n ":
        [finding] = refused(make, tmp_path, "g2-slurm", {key: f"{start}{special}ml"})
        assert key in finding.at.file
    assert f"{start}-ml" in make(tmp_path, "g2-slurm", {key: f"{start}-ml"}).text("blueprint.yaml")


@few
@given(FILE_NAMES.filter(str.isprintable))
def test_the_folder_in_the_deploy_command(cli, tmp_path_factory, monkeypatch, name):
    monkeypatch.chdir(top := tmp_path_factory.mktemp("folder"))
    flags = [f"--set={key}={value}" for key, value in FILLED.items()]
    printed = cli("new", "--preset", "g2-vm", f"--out={name}", *flags).stdout.splitlines()[-1]
    shell = ["bash", "-c", f'gcluster() {{ printf %s "$PWD"; }}; {printed}']
    assert subprocess.run(shell, capture_output=True, text=True).stdout == str(top / name)


@given(FILE_NAMES, TEXT)
def test_a_github_annotation(cli, monkeypatch, file, message):
    def read(*_):
        raise InputError(error("rule", Position(file, 3, 1), message, "Mend it."))

    monkeypatch.setattr("blueprintgen.blueprint.read", read)
    line = cli("check", "any.yaml", "--format", "github", color=True).stdout.removesuffix("\n")
    assert not {"\r", "\n"} & set(line)
    _, properties, text = line.split("::", 2)
    assert list(map(unquote, properties.split(","))) == [
        f"error file={file}",
        "line=3",
        "col=1",
        "title=rule",
    ]
    assert unquote(text) == f"{message}\nMend it."


ONE_LINE = TEXT | st.text(alphabet="ab #{}\\$(),=%'", min_size=1, max_size=8)
SCRIPTS = TEXT.filter(lambda text: text.strip("\ufeff").strip() and not {"\0", "\r"} & set(text))


@few
@given(SCRIPTS)
def test_a_site_script_reaches_the_output_unchanged(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("script")
    (folder / "it.sh").write_bytes(f"#{text}".encode())
    script = {"file": str(folder / "it.sh"), "when": "boot"}
    cluster = make(folder, "g2-vm", {"scripts.it": script})
    assert cluster.files()["files/site/it.sh"] == f"#{text}".encode()


def as_slurm_reads(value):
    """Up to a comment, without its quotes and backslashes."""
    kept = re.match(r"(\\.|[^#\\])*", value)[0]
    assert kept.startswith('"') or " " not in kept
    return re.sub(r"\\(.)", r"\1", kept).strip('"')


@few
@given(ONE_LINE)
@example("a #{b}\\ $(c),='%")
@example('a"b')
def test_a_slurm_setting(tmp_path_factory, text):
    partition = {"pools": ["main"], "conf": {"AllowGroups": text}}
    settings = FILLED | {"slurm.conf": {"MailProg": text}, "slurm.partitions.main": partition}
    folder, value = tmp_path_factory.mktemp("conf"), text.strip()
    if not (value and value.isascii() and value.isprintable()) or '"' in value:
        findings = refused(make, folder, "g2-slurm", settings)
        assert ["slurm." in finding.at.file for finding in findings] == [True, True]
        return
    cluster = make(folder, "g2-slurm", settings)
    # The controller fills the template in with `str.format`.
    conf = cluster.text("files/slurm.conf.tpl").format_map(defaultdict(str))
    [line] = re.findall(r"(?m)^MailProg=(.*)", conf)
    in_partition = cluster.built.modules["main_partition"].value("partition_conf")
    assert as_slurm_reads(line) == as_slurm_reads(in_partition["AllowGroups"].text) == value


@few
@given(TEXT)
def test_a_manifest_is_applied_as_it_is_and_is_no_template(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("manifest")
    head = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "it"}}
    (folder / "it.yaml").write_text(yaml.safe_dump(head | {"data": {"it": text}}), "utf-8")
    cluster = make(folder, "g2-gke", {"gke.manifests": [str(folder / "it.yaml")]})
    assert yaml.safe_load(cluster.text("files/site/it.yaml"))["data"]["it"] == text
    [entry] = cluster.settings("site_manifests")["apply_manifests"]
    assert "template_vars" not in entry


@few
@given(st.sampled_from(["no", "null", "true", "0755", "1e3", "1.10", "2026-01-01", "0x1f", "y"]))
def test_a_name_that_yaml_could_misread_stays_text_in_kubernetes(tmp_path_factory, word):
    name = word if word.isalpha() else "team"
    settings = {
        "pools.main.labels": {"tier": word},
        "pools.main.taints": [f"tier={word}:NoSchedule"],
        "gke.teams": {name: {"members": [f"user:{word}@example.com"]}},
    }
    cluster = make(tmp_path_factory.mktemp("team"), "g2-gke", settings)
    objects = list(yaml.safe_load_all(cluster.text("files/queues.yaml")))
    assert [each["metadata"]["name"] for each in objects if each["kind"] == "Namespace"] == [name]
    *_, job = yaml.safe_load_all(cluster.text("files/smoke-main.yaml"))
    assert job["metadata"]["namespace"] == name
    assert cluster.built.modules["main_pool_0"].value("taints").items[0]["value"].plain() == word
    assert cluster.built.modules["main_pool_0"].value("kubernetes_labels")["tier"].plain() == word


KEY = "projects/acme-ml/locations/us-central1/keyRings/r/cryptoKeys/k{}"
RESTRICTED_TEXT = {
    "packages": ("g2-vm", "a{}"),
    "security.kms_key": ("g2-vm", KEY),
    "security.accounts.node": ("g2-vm", "a{}@acme-ml.iam.gserviceaccount.com"),
    "toolkit.url": ("g2-vm", "git.example.com/a{}"),
    "prices.g2-standard-4": ("g2-vm", "1{}"),
    "gke.registry": ("g2-gke", "us-docker.pkg.dev/a{}"),
    "gke.teams.one.members": ("g2-gke", "user:a{}@example.com"),
    "gke.maintenance.start": ("g2-gke", "02:0{}"),
    "pools.main.labels.tier": ("g2-gke", "a{}"),
    "pools.main.taints": ("g2-gke", "a{}=b:NoSchedule"),
}


@pytest.mark.parametrize("key", RESTRICTED_TEXT)
@settings(max_examples=12)
@given(st.sampled_from("$`'\"\\;|&<>(){}*#\n []!%"))
def test_other_keys_take_nothing_that_a_shell_terraform_or_markdown_reads(
    tmp_path_factory, key, special
):
    preset, form = RESTRICTED_TEXT[key]
    folder = tmp_path_factory.mktemp("key")
    [finding] = refused(make, folder, preset, {key: form.format(f"{special}0")})
    assert key in finding.at.file


@pytest.mark.parametrize("key", RESTRICTED_TEXT)
def test_those_keys_take_plain_text(tmp_path, key):
    preset, form = RESTRICTED_TEXT[key]
    assert make(tmp_path, preset, {key: form.format("0")}).path.exists()
