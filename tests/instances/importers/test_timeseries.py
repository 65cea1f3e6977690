import pytest

from edgeopt.instances.errors import InputError
from edgeopt.instances.importers.timeseries import read_series


@pytest.fixture
def read(tmp_path):
    def call(text, **options):
        (tmp_path / "series.csv").write_text(text)
        return read_series(tmp_path / "series.csv", **options)

    return call


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("time,pulse,label\n0,60.5,0\n1,3e31,1\n", {}),
        ("Ward 3\n\nTime;Pulse;Label\n1;3e31;Yes\n\n0;60,5;no\n", {}),
        (",pulse,class\n0,60.5,-1\n1,3e31,1.0\n", {}),
        ("at,pulse,who,mood\n2024-03-31 23:59,60.5,a,calm\n2024-04-01 00:00,3e31,a,Stress\n",
         {"time": "at", "label": "mood", "positive": "stress", "ignore": ["who"]}),
        ("pulse,label\n60.5,1\n3e31,2.0\n", {"positive": "2.0"}),
    ],
)  # fmt: skip
def test_spellings_of_one_series(read, text, options):
    series = read(text, **options)
    assert series.times.tolist() == [0, 1]
    assert series.features.tolist() == [[60.5], [3e31]]
    assert series.labels.tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("x,label\n1,1\n2,2\n", {}, "say which label is positive"),
        ("x,label\n1,1\n2,2\n", {"positive": 3}, "has no label 3"),
        ("x,label\n1,1\n2,\n", {}, "line 3, column 'label'"),
        ("x,z,label\n1,1,1\n2,,0\n", {}, "line 3, column 'z'"),
        ("x,who,label\n1,a,1\n2,b,0\n", {}, "'who' holds no numbers"),
        ("time,label\n1,1\n2,0\n", {}, "no column of features"),
        ("x,z\n1,1\n2,0\n", {}, "needs a column called 'label'"),
    ],
)
def test_a_doubtful_file_gets_a_message(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_the_stand_ins(data):
    wesad = read_series(data / "stress/wesad_ppg_features.csv", positive=2, ignore=["subject"])
    assert (wesad.features.shape, wesad.labels.sum()) == ((1294, 26), 281)
    assert read_series(data / "stress/elec.csv").features.shape == (45_312, 6)
