import tarfile
from itertools import combinations

import numpy as np
import pytest

import edgeopt as eo
from edgeopt.instances.importers.orlib import facility_location, read_facility_location
from support.brute_force import brute_force

ORLIB = " 2 3\n capacity 10.\n 58 4.\n 7\n 1 5\n 7\n 2 4\n 7\n 3 9\n"
UFLLIB = "FILE: small\n2 3 0\n1 10 1 2 3\n2 4 5 4 9\n"


def test_the_instance_has_the_optimum_of_the_facility_problem():
    rng = np.random.default_rng(0)
    for _ in range(30):
        opening, serving = rng.integers(0, 20, 3), rng.integers(-3, 20, (3, 3))
        subsets = (list(chosen) for size in (1, 2, 3) for chosen in combinations(range(3), size))
        best = min(opening[chosen].sum() + serving[:, chosen].min(axis=1).sum() for chosen in subsets)
        assert brute_force(facility_location(opening, serving)) == best


@pytest.mark.parametrize("text", [ORLIB, UFLLIB, "\ufeff\n" + UFLLIB.lower().replace("\n", "\r\n\r\n")])
def test_both_forms(text, tmp_path, cli):
    (tmp_path / "small.txt").write_text(text, encoding="utf-8")
    assert (
        cli("import", "orlib", tmp_path / "small.txt", "-o", tmp_path / "a.npz", "--json").json["customers"]
        == 3
    )
    assert brute_force(eo.load(tmp_path / "a.npz")) == 16


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must begin with"),
        (ORLIB[:-3], "has 15 numbers, but the file has 14"),
        (ORLIB.replace("10.", "10,5"), "line 2: '10,5' is not a number"),
        (ORLIB.replace("10.", "capacity"), r"opening cost\[0\] is nan"),
        ("2.5 3", "must begin with"),
        (ORLIB.encode("utf-16-le").decode(), "UTF-16"),
        ("999999999 999999999", "but the file has 2"),
    ],
)
def test_a_broken_file_names_the_cause(text, message, tmp_path):
    (tmp_path / "bad.txt").write_text(text)
    with pytest.raises(eo.InputError, match=f"bad.txt: .*{message}"):
        read_facility_location(tmp_path / "bad.txt")


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(51_000_000)
    with pytest.raises(eo.InputError, match="at most 50 MB"):
        read_facility_location(tmp_path / "huge.txt")


@pytest.mark.parametrize(
    ("archive", "name"),
    [
        ("orlib-uncap", "ORLIB-uncap/70/cap71.txt"),
        ("orlib-uncap", "ORLIB-uncap/130/cap134.txt"),
        ("BildeKrarup", "BildeKrarup/B/B1.1"),
    ],
)
def test_published_optima(archive, name, data, tmp_path):
    with tarfile.open(data / "facility-location" / f"{archive}.tar.gz") as files:
        (tmp_path / "instance").write_bytes(files.extractfile(name).read())
        published = float(files.extractfile(f"{name}.opt").read().split()[-1])
    optimum = eo.solve(read_facility_location(tmp_path / "instance"))
    assert optimum.status == "optimal"
    assert optimum.upper == pytest.approx(published, abs=1e-2)
