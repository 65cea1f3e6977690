import io
import json
import pickle
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edgeopt as eo
from edgeopt.instances import storage
from edgeopt.instances.files import from_fields, to_fields
from support.tiny import seeds, tiny_instance

# These two files are a promise to users. Never rewrite them; a new format gets new files.
STORED = Path(__file__).parent / "stored"
FIELDS = json.loads((STORED / "format-1.json").read_text(encoding="utf-8"))


def plain(instance):
    return {name: np.asarray(value).tolist() for name, value in to_fields(instance).items()}


def archive(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return path


@pytest.mark.parametrize("name", ["format-1.json", "format-1.npz"])
def test_format_1_opens_for_ever(name):
    instance = eo.load(STORED / name)
    assert plain(instance) == FIELDS
    # Slot 1: four samples travel to edge 0 at 2 each, or one travels to edge 1 at 1.5.
    assert instance.costs.dispatch.tolist() == [[0, 4.5], [8, 1.5]]


@pytest.mark.parametrize("suffix", [".json", ".npz", ".NPZ"])
def test_saving_loses_nothing(tmp_path, suffix):
    for instance in (from_fields(FIELDS), *map(tiny_instance, seeds(6))):
        eo.save(instance, tmp_path / f"day{suffix}")
        assert plain(eo.load(tmp_path / f"day{suffix}")) == plain(instance)
    assert [path.name for path in tmp_path.iterdir()] == [f"day{suffix}"]


def test_keys_and_encodings_as_people_write_them(tmp_path):
    fields = {name.replace("_", " ").title(): value for name, value in FIELDS.items()}
    (tmp_path / "a.json").write_text(json.dumps(fields | {"comment": "mine"}), encoding="utf-8-sig")
    assert plain(eo.load(tmp_path / "a.json")) == FIELDS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format is 2, but this release reads format 1"),
        ({"delay": None}, "lacks delay"),
        ({"setting": "mixed"}, "unknown setting 'mixed'"),
        ({"setting": "heterogeneous"}, "multiple of 3"),
        ({"mistake_weight": None, "mistake_wieght": 3}, "did you mean 'mistake_weight'"),
        ({"delay_weight": 3}, "unknown key 'delay_weight'"),
        ({"Delay": [[0, 1], [1, 0]]}, "delay is given twice"),
        ({"hub_cost": [[2, 3]]}, "hub_cost is 1 x 2, but must be slots x edges"),
        ({"hub_cost": [[2, 3], [4]]}, "hub_cost has rows of different lengths"),
        ({"hub_cost": [[2, 3], [float("nan"), 1]]}, r"hub_cost\[1\]\[0\] is nan"),
        ({"hub_cost": [[2, "3"], [4, 1]]}, r"hub_cost\[0\]\[1\] is '3'"),
        ({"hub_startup": [5, -6]}, r"hub_startup\[1\] is -6, but must be at least 0"),
        ({"hub_startup": [5, 10**400]}, "hub_startup has a value above"),
        ({"arrivals": [[3, 0.5], [1, 4]]}, "whole number"),
        ({"delay": [[0, 1], [1, 1]]}, r"delay\[1\]\[1\] is 1, but must be 0"),
        ({"capacity": [[2, 1], [1, 0]]}, "slot 1 is infeasible, with a shortfall of 2"),
        ({"coordinates": [[120, 8], [0, 0]]}, "latitude"),
        ({"edge_names": ["one"]}, "edge_names is 1"),
    ],
)
def test_a_fault_names_the_file_the_field_and_the_cause(tmp_path, change, message):
    (tmp_path / "day.json").write_text(json.dumps(FIELDS | change))
    with pytest.raises(eo.InputError, match=f"day.json: .*{message}"):
        eo.load(tmp_path / "day.json")


def test_an_instance_keeps_its_own_read_only_arrays():
    mine = np.array(FIELDS["hub_cost"], float)
    instance = from_fields(FIELDS | {"hub_cost": mine})
    mine[:] = 0
    assert instance.hub_cost.tolist() == FIELDS["hub_cost"]
    assert not instance.hub_cost.flags.writeable


def test_an_oversized_array_is_refused_before_it_is_copied():
    with pytest.raises(eo.InputError, match=r"capacity is 1000000 x 1000000; the limit"):
        from_fields(FIELDS | {"capacity": np.broadcast_to(1, (10**6, 10**6))})


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_is_never_run(tmp_path):
    planted = Planted(tmp_path / "ran")
    np.savez(tmp_path / "a.npz", origin=np.array([planted]))
    with pytest.raises(eo.InputError, match="origin is a pickle"):
        eo.load(tmp_path / "a.npz")
    with pytest.raises(eo.InputError, match="not a readable"):
        eo.load(archive(tmp_path / "b.npz", {"origin.npy": pickle.dumps(planted)}))
    assert not planted.path.exists()


def test_archives_are_refused_from_what_they_declare(tmp_path, monkeypatch):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    )
    monkeypatch.setattr(storage, "MAX_UNPACKED_BYTES", 10**6)
    for members, method, message in [
        ({"delay.npy": header.getvalue()}, zipfile.ZIP_STORED, "declares the shape"),
        ({"../delay.npy": b""}, zipfile.ZIP_STORED, "outside"),
        ({"delay.npy": bytes(2 * 10**6)}, zipfile.ZIP_DEFLATED, "unpacks to 2 MB"),
        ({"delay.npy": b""}, zipfile.ZIP_BZIP2, "other than deflate"),
    ]:
        with pytest.raises(eo.InputError, match=message):
            eo.load(archive(tmp_path / "a.npz", members, method))


@pytest.mark.parametrize(
    ("text", "message"),
    [("[1]", "one object"), ("[" * 10**5, "not a readable"), ('{"a": 1, "a": 2}', "'a' is given twice")],
    ids=["list", "deep", "twice"],
)
def test_json_that_is_no_instance(tmp_path, text, message):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(eo.InputError, match=message):
        eo.load(tmp_path / "a.json")


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    (tmp_path / "a.json").write_text("old")
    monkeypatch.setattr(storage, "MAX_JSON_BYTES", 10)
    with pytest.raises(eo.InputError, match=r"use \.npz"):
        eo.save(from_fields(FIELDS), tmp_path / "a.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["format-1.json", "format-1.npz"])
def test_every_truncation_is_refused(tmp_path, name):
    whole = (STORED / name).read_bytes().rstrip()
    for length in range(0, len(whole), 17):
        (tmp_path / name).write_bytes(whole[:length])
        with pytest.raises(eo.InputError, match="cut short"):
            eo.load(tmp_path / name)


@pytest.mark.parametrize("seed", seeds(4))
def test_a_damaged_npz_is_refused_or_has_the_same_values(tmp_path, seed):
    rng = np.random.default_rng(seed)
    for _ in range(50):
        content = bytearray((STORED / "format-1.npz").read_bytes())
        content[rng.integers(len(content))] ^= 1 << rng.integers(8)
        (tmp_path / "a.npz").write_bytes(content)
        with suppress(eo.InputError):
            assert plain(eo.load(tmp_path / "a.npz")) == FIELDS


def test_a_damaged_index_cannot_hide_optional_fields(tmp_path):
    content = bytearray((STORED / "format-1.npz").read_bytes())
    content[content.rindex(b"hub_startup.npy") - 13] = 4  # the length of its comment, now 1,024
    (tmp_path / "a.npz").write_bytes(content)
    with pytest.raises(eo.InputError, match="damaged"):
        eo.load(tmp_path / "a.npz")


ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner, max_size=1),
    max_leaves=5,
)


@given(ANY_JSON)
def test_any_value_in_any_field_is_refused_or_can_be_priced(value):
    for name in FIELDS:
        with suppress(eo.InputError):
            assert np.isfinite(from_fields(FIELDS | {name: value}).costs.dispatch).all()
