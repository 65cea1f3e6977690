import json

import numpy as np
import pandas as pd
import pytest

import edgeopt as eo
from edgeopt.instances.streams.files import load_stream
from edgeopt.instances.streams.generator import generate_stream

STARTS = pd.date_range("2024-01-01 05:00", periods=97, freq="15min").strftime("%H%M")
QUARTERS = list(STARTS[:-1] + "-" + STARTS[1:])
PLACES = pd.DataFrame(
    {"tfl_nlc_id": [502, 501, 500], "name": list("xyz"), "lon": [0.0, 0.0, 0.0], "lat": [51.2, 51.1, 51.0]}
)
FIVE_IN_CHICAGO = int(pd.Timestamp("2024-01-10 11:00", tz="UTC").timestamp())


def counts():
    """Made-up stations in TfL's layout, with passengers in the first and the last quarter hour."""
    rows = [
        ("LU", 500, "Ash", "MTF", "IN", 10, 0),
        ("LU", 501, "Birch", "MTF", "IN", 1200, 30),
        ("LU", 502, "Cedar", "MTF", "IN", 5, 0),
        ("LU", 500, "Ash", "MTF", "OUT", 0, 2000),
        ("LU", 502, "Cedar", "SAT", "IN", 7, 0),
        ("DLR", 500, "Ash DLR", "MTF", "IN", 9999, 0),
    ]
    head = ["Mode", "NLC", "Station", " day", " dir"]
    frame = pd.DataFrame(rows, columns=[*head, QUARTERS[0], QUARTERS[-1]])
    return frame.reindex(columns=head + QUARTERS, fill_value=0)


def london(source=None, prices=None, **options):
    options = {"stations": 2, "classifiers": 1} | options
    return eo.import_london(counts() if source is None else source, PLACES, prices, **options)


def check_weekday_entries(made):
    assert made.instance.edge_names == ("Birch", "Ash")
    assert made.instance.coordinates.tolist() == [[51.1, 0], [51.0, 0]]
    assert made.instance.arrivals[[0, -1]].tolist() == [[120, 1], [3, 0]]
    assert made.counts["passengers"] == 1240


def test_samples_follow_the_busiest_stations():
    made = london(samples=124)
    check_weekday_entries(made)
    assert made.instance.delay[0, 1] == pytest.approx(0.1 * 11.1195, rel=1e-5)
    assert np.ptp(made.instance.capacity, axis=0).max() == 0


@pytest.mark.parametrize(
    ("options", "names", "passengers"),
    [
        ({"stations": None}, ("Birch", "Ash", "Cedar"), 1245),
        ({"direction": "both"}, ("Ash", "Birch"), 3240),
        ({"direction": "OUT", "stations": 1}, ("Ash",), 2000),
        ({"day": "Saturday", "stations": 1}, ("Cedar",), 7),
        ({"mode": "dlr", "stations": 1}, ("Ash DLR",), 9999),
    ],
)
def test_days_directions_and_modes(options, names, passengers):
    made = london(**options)
    assert (made.instance.edge_names, made.counts["passengers"]) == (names, passengers)


@pytest.mark.parametrize("form", ["workbook", "text in a workbook", "export", "another year"])
def test_every_form_of_the_counts(tmp_path, form):
    frame, path = counts(), tmp_path / ("counts.xlsx" if "workbook" in form else "counts.csv")
    if form == "text in a workbook":
        frame[QUARTERS[0]] = frame[QUARTERS[0]].map("{:,}".format).str.replace(",", ".")
    if "workbook" in form:
        with pd.ExcelWriter(path) as book:
            pd.DataFrame({"Note": ["Mode: ..."]}).to_excel(book, sheet_name="Note")
            frame.to_excel(book, sheet_name="ByQhr", startrow=6, index=False)
    elif form == "export":
        frame[QUARTERS[0]] = frame[QUARTERS[0]].map("{:,}".format)
        path.write_text("Entries and exits\n\n" + frame.to_csv(index=False), encoding="utf-8-sig")
    else:
        frame = frame.replace({"MTF": "twt"}).astype({"NLC": float})
        frame.loc[0, "Mode"] = "lu."
        frame.rename(columns=str.upper).to_csv(path, sep=";", decimal=",", index=False)
    check_weekday_entries(london(path, samples=124))


@pytest.mark.parametrize("wrapped", [True, False])
def test_comed_prices_are_averaged_filled_and_held_in_range(tmp_path, wrapped):
    prices = [3, 4, 8, -5, -5, -5, None, None, None, 20, 20, 20] + [6] * 276
    items = [
        {"millisUTC": str(1000 * (FIVE_IN_CHICAGO + 300 * at)), "price": price if wrapped else str(price)}
        for at, price in enumerate(prices)
        if price is not None
    ]
    (tmp_path / "feed.json").write_text(json.dumps({"items": items} if wrapped else items[::-1]))
    made = london(prices=tmp_path, price_date="2024-01-10")
    assert list(made.instance.hub_cost[:5, 1]) == [5, 2, 2, 8, 6]
    assert [made.counts[f"prices_{how}"] for how in ("filled", "raised", "lowered")] == [2, 4, 2]
    with pytest.raises(eo.InputError, match="too few prices on 2024-01-11"):
        london(prices=tmp_path, price_date="2024-01-11")


@pytest.mark.parametrize(
    "feed",
    ["[]", "{}", "[1]", '[{"a": 1}]', '[{"price": 1}]', '[{"millisUTC": 1704884400000, "price": null}]'],
)
def test_a_bad_feed_is_named(tmp_path, feed):
    (tmp_path / "feed.json").write_text(feed)
    with pytest.raises(eo.InputError, match=r"feed\.json: "):
        london(prices=tmp_path / "feed.json")


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (None, {"day": "sunday"}, "no day 'sunday'; choose from 'MTF', 'SAT'"),
        (None, {"stations": 4}, "stations must be a whole number from 1 to 3"),
        (lambda frame: frame.replace({501: 777}), {}, r"no coordinates for 'Birch \(777\)'"),
        (lambda frame: frame.replace({501: 500}), {}, "given twice"),
        (lambda frame: frame.replace({30: -30}), {}, "column '0445-0500'.*at least 0"),
        (lambda frame: frame.drop(columns="1200-1215"), {}, "needs a column called '12:00-12:15'"),
    ],
)
def test_faults_are_named(spoil, options, message):
    with pytest.raises(eo.InputError, match=message):
        london(spoil and spoil(counts()), **options)


def test_the_instance_fits_a_given_stream():
    instance = london(stream=generate_stream(50, 1, "heterogeneous")).instance
    assert (instance.setting, instance.n_classifiers, instance.n_samples) == ("heterogeneous", 3, 50)


def test_the_command_finds_both_tables_in_a_folder(cli, tmp_path):
    counts().to_csv(tmp_path / "ByQhr.csv", index=False)
    PLACES.to_csv(tmp_path / "stations.csv", index=False)
    day, stream = tmp_path / "day.npz", tmp_path / "stream.npz"
    shown = cli(
        "import", "london", tmp_path, "--stations", "all", "-o", day, "--stream", stream, "--json"
    ).json
    assert (shown["edge_names"], shown["samples"]) == (["Birch", "Ash", "Cedar"], 8843)
    load_stream(stream).check_matches(eo.load(day))


def test_the_real_files(data):
    made = eo.import_london(data / "london", prices=data / "comed", stations=None)
    names = made.instance.edge_names
    assert (len(names), names[0], names[24]) == (268, "King's Cross St. Pancras", "Old Street")
    assert made.counts["passengers"] == 4_694_681
    assert not made.instance.arrivals[-12:].any()
    assert (made.instance.hub_cost.min(), made.instance.hub_cost.max()) == (2, 8)
