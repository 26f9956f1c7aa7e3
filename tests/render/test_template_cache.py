import tempfile

import pytest

from blueprintgen.render import templates
from tests.support import make


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:20],
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"service_name", b"service_nama"),
    ],
)
def test_a_damaged_cache_changes_nothing_and_is_repaired(tmp_path, monkeypatch, request, damage):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    request.addfinalizer(templates._environment.cache_clear)
    templates._environment.cache_clear()
    expected = make(tmp_path / "first", "g2-cloudrun").files()
    entries = {path: path.read_bytes() for path in tmp_path.rglob("blueprintgen-*")}
    damaged = {path: damage(data) for path, data in entries.items() if damage(data) != data}
    assert damaged
    for path, data in damaged.items():
        path.write_bytes(data)

    templates._environment.cache_clear()
    assert make(tmp_path / "second", "g2-cloudrun").files() == expected
    assert all(path.read_bytes() != data for path, data in damaged.items())


def test_an_edited_template_is_compiled_again(tmp_path, monkeypatch, request):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(templates, "TEMPLATES", tmp_path)
    request.addfinalizer(templates._environment.cache_clear)
    for text in ("before", "after"):
        (tmp_path / "word.j2").write_text(text)
        templates._environment.cache_clear()
        assert templates.render("word.j2") == text
    assert len(list(tmp_path.rglob("blueprintgen-*"))) == 1
