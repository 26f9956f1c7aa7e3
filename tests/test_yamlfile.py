import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blueprintgen import yamlfile
from blueprintgen.findings import InputError

CLEAN = "a: 1\nb:\n  - né\n  - {c: [gs://b/c]}\n"


def load(data):
    return yamlfile.plain(
        yamlfile.parse(data if isinstance(data, bytes) else data.encode(), "f").root
    )


def refused(data):
    with pytest.raises(InputError) as caught:
        load(data)
    return caught.value.findings[0]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "  \r\n"),
        f"---\n{CLEAN}---\n",
        CLEAN.rstrip(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(data):
    assert load(data) == {"a": 1, "b": ["né", {"c": ["gs://b/c"]}]}


def test_an_empty_document_is_null_unless_it_is_quoted():
    assert [load(text) for text in ("", "---\n", "''")] == [None, None, ""]


def test_the_text_is_kept_for_comments():
    assert yamlfile.parse("a: 1 # né\n".encode("utf-16"), "f").text == "a: 1 # né\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0755", 493),
        ("09", 9),
        ("0x1F", 31),
        ("0x_", "0x_"),
        ("1_000", 1000),
        ("1.30", 1.3),
        ("'8'", "8"),
        ("!!str 8", "8"),
        ("yes", "yes"),
        ("True", True),
        ("tRUE", "tRUE"),
        ("~", None),
        ("2026-01-01", "2026-01-01"),
        ("9" * 5000, "9" * 5000),
    ],
    ids=lambda value: str(value)[:12],
)
def test_scalars_are_typed_as_gcluster_types_them(text, value):
    found = load(f"a: {text}")["a"]
    assert (found, type(found)) == (value, type(value))


def test_values_and_keys_know_their_place():
    root = yamlfile.parse(b"a: 1\nb:\n  - 1.30\n", "f").root
    assert str(root.keys["b"]) == "f:2:1"
    [item] = root.entries["b"].items
    assert (item.text, item.at) == ("1.30", ("f", 3, 5))


def test_own_keys_beat_merged_ones():
    assert load("x: &x {a: 1, b: 2}\ny: {b: 3, <<: *x}")["y"] == {"a": 1, "b": 3}


@pytest.mark.parametrize(
    ("data", "rule", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3", "duplicate-key", 3, "already set on line 1"),
        ("a:\n\tb: 1", "yaml-syntax", 2, "tab"),
        ("a:\n\xa0\xa0b: 1", "yaml-syntax", 2, "non-breaking space"),
        ("a: 1\nb:\xa02\n", "yaml-syntax", 2, "non-breaking space"),
        ("```yaml\na: 1\n```", "yaml-syntax", 1, "Markdown fence"),
        ("a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> x", "yaml-syntax", 2, "merge conflict"),
        ("a: [1\nb: 2", "yaml-syntax", 2, "from line 1"),
        ("a: 1\n---\nb: 2", "yaml-syntax", 3, "second YAML document"),
        ("# licence\nq# more\n---\nb: 2", "yaml-syntax", 2, "stray text"),
        ("a: &a [*a]", "yaml-syntax", 1, "no finished anchor"),
        ("a: {{x}}", "yaml-syntax", 1, "plain text"),
        ('a: "\\ud800"', "yaml-syntax", 1, "surrogate"),
        ('a: "\\UFFFFFFFF"', "yaml-syntax", 0, "not valid YAML"),
        ("a: 1\nb: né".encode("cp1252"), "text-encoding", 2, "not UTF-8"),
        ("a: 1\nb: \x00", "text-encoding", 2, "U+0000"),
        ("[" * 5000, "input-limit", 1, "nested"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_file_is_refused_with_its_cause(data, rule, line, cause):
    finding = refused(data)
    assert (finding.rule, finding.at.line) == (rule, line)
    assert cause in finding.message


@pytest.mark.parametrize("shape", ["[{0}, {0}]", "{{<<: [{0}, {0}]}}"])
def test_aliases_cannot_multiply_without_end(shape):
    lines = [f"a{n}: &a{n} " + shape.format(f"*a{n - 1}") for n in range(1, 25)]
    assert "counting aliases" in refused("a0: &a0 {k: v}\n" + "\n".join(lines)).message


def test_aliases_cannot_multiply_long_text():
    text = f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 200}]"
    assert "counting aliases" in refused(text).message


def test_aliases_cannot_nest_without_end():
    lines = [f"a{n}: &a{n} [*a{n - 1}]" for n in range(1, 100)]
    assert "nested" in refused("a0: &a0 x\n" + "\n".join(lines)).message


def test_a_missing_or_huge_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        yamlfile.read(tmp_path / "absent")
    (tmp_path / "huge").write_bytes(b"#" * (yamlfile.MAX_BYTES + 1))
    with pytest.raises(InputError, match="larger than"):
        yamlfile.read(tmp_path / "huge")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"[]{}:,-?&*!|>'\"%#\\\n\t a1", "<<", "---", "%YAML 1."])))
def test_any_text_is_read_or_refused(pieces):
    try:
        root = yamlfile.parse("".join(pieces).encode(), "f").root
    except InputError as failure:
        assert failure.findings[0].remedy
    else:
        assert root.at.line >= 1


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("storage: {home: 1}\nstorage: {data: 2}", "Merge the two into one: move the keys"),
        ("ignore: [a]\nignore: [b]", "Merge the two into one: move the items"),
        ("zone: a\nzone: b", "Keep one of the two."),
        ("storage:\nstorage: {data: 2}", "Keep one of the two."),
    ],
)
def test_a_section_that_is_written_twice_is_to_be_merged(text, remedy):
    assert refused(text).remedy.startswith(remedy)
