import bz2
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest

from edgeopt import InputError
from edgeopt.instances.importers.streams import read_domains
from edgeopt.instances.importers.wine import wine_domains

CLEAN = "a,b,label,domain\n1.5,0,yes,here\n0,2,no,there\n-1,0,no,here\n3,0,yes,there\n"
AS_SAVED = (
    "\ufeffMy samples\r\n\r\n;A;B;Label;Domain\r\n0;1,5;0;Yes;Here\r\n1;0;2;NO;there\r\n\r\n"
    "2;-1;0; no;here\r\n3;3;0;yes;There\r\n"
)
SVMLIGHT = "\ufeff# note\r\n1 qid:7 1:1.5\r\n0 qid:8 900000000:2\r\n0 qid:7 1:-1\r\n1 qid:8 1:3\r\n"


@pytest.fixture
def write(tmp_path):
    def save(name, text):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def check(domains):
    (source,) = domains.sources.values()
    for domain, features in ((domains.target, [[1.5, 0], [-1, 0]]), (source, [[0, 2], [3, 0]])):
        assert np.array_equal(domain.features @ np.eye(2), features)
    assert (domains.target.labels.tolist(), source.labels.tolist()) == ([1, -1], [-1, 1])
    assert domains.stream().offline_scores[0, 0] > 0


@pytest.mark.parametrize(
    ("name", "text", "target"), [("a.csv", CLEAN, "here"), ("a.txt", AS_SAVED, "HERE"), ("a", SVMLIGHT, "7")]
)
def test_one_file_with_its_domains(write, name, text, target):
    check(read_domains(write(name, text), target=target))


@pytest.mark.parametrize(("suffix", "packer"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_svmlight_file(tmp_path, suffix, packer):
    path, packed = tmp_path / f"a.{suffix}", packer.compress(SVMLIGHT.encode())
    path.write_bytes(packed)
    check(read_domains(path, target="7"))
    for damaged in (packed[:-9], packed[::-1]):
        path.write_bytes(damaged)
        with pytest.raises(InputError, match="truncated or damaged"):
            read_domains(path, target="7")


def test_an_accent_may_be_encoded_either_way(write):
    text = CLEAN.replace("yes,here", "yes,Z\xfcrich").replace("no,here", "no,Zu\u0308rich")
    check(read_domains(write("a.csv", text), target="zu\u0308rich"))


def test_standardising_by_hand(write):
    table = read_domains(
        write("t.csv", "a,b,y\n10,7,0\n10,7,1\n"), [write("s.csv", "a,b,y\n14,7,0\n14,7,1\n")]
    )
    assert table.standardised().stream().features.tolist() == [[1, -1, 0]] * 2
    thin = read_domains(write("t.svm", "0 1:10\n1 1:10\n"), [write("s.svm", "0 1:14\n1 1:14\n")])
    assert thin.standardised().stream().features.toarray().tolist() == [[1, 5]] * 2


def test_a_file_for_each_source(write):
    table = write("t.csv", "a,note,b,won\n1.5,x,0,1\n-1,y,0,-1\n")
    check(read_domains(table, [write("s.csv", "won,b,a\n-1,2,0\n1,0,3\n")], label="won", ignore=["note"]))
    check(read_domains(write("t.svm", "1 1:1.5\n-1 1:-1\n"), [write("s.svm", "-1 2:2\n1 1:3\n")]))


def test_a_source_file_with_its_own_domain_column_is_one_source(write):
    domains = read_domains(write("t.csv", CLEAN), [write("s.csv", CLEAN + "1,1,no,far\n")], target="here")
    assert [len(source.labels) for source in domains.sources.values()] == [2, 5]


@pytest.mark.parametrize(
    ("name", "text", "target", "message"),
    [
        ("a.csv", CLEAN, None, "name the target.*'here', 'there'"),
        ("a.csv", CLEAN + "1,1,maybe,here\n", "here", "line 6, column 'label': 'maybe' is a third label"),
        ("a.csv", CLEAN + "1,1,,here\n", "here", "line 6, column 'label'.*empty"),
        ("a.csv", CLEAN + "1,,no,here\n", "here", "line 6, column 'b'.*empty"),
        ("a.csv", CLEAN + "1,1,no,far\n", "here", "source domain 'far' needs samples of both labels"),
        ("a.csv", "a,label\nx,1\ny,0\n", None, "not a number.*ignore the column"),
        ("a.csv", "a,b\n1,1\n", None, "needs a column called 'label'"),
        ("a.csv", "y,label\n1,1\n", None, "name the label column"),
        ("a.csv", "a,label\n1,1\n", "here", "no domain column"),
        ("a.svm", "1 1:1\n-1 2:x\n", None, "not an svmlight file"),
        ("a.svm", "1 1:1\n-1 2:nan\n", None, r"features\[1\]\[2\] is nan"),
        ("a.svm", "1 qid:1 1:1\n-1 2:1\n", "1", "only 1 of its 2 samples"),
    ],
)
def test_bad_files(write, name, text, target, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_domains(write(name, text), target=target)


def test_wine_takes_the_twelve_largest_countries_and_90_points_as_good():
    countries = [f"land {at}" for at in range(11)] * 3 + ["US"] * 4 + ["small"] * 2 + [None] * 9
    points = [90] * 11 + [89] * 22 + [89, 90, 100, 80] + [90] * 11
    reviews = pd.DataFrame({"Country": countries, "points": points, "description": "dry red"})
    domains = wine_domains(reviews)
    assert sorted(domains.sources) == sorted(countries[:11])
    assert domains.target.labels.tolist() == [-1, 1, 1, -1]
    with pytest.raises(InputError, match="must be US and some others"):
        wine_domains(reviews[reviews.Country != "US"])
