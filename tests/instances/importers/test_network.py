import io
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import edgeopt as eo
from support.tiny import seeds

EXAMPLE = Path(__file__).parents[3] / "examples" / "network"
EDGES = "name,lat,lon,capacity\nNorth,1,0,2\nStation,0,0,3\n"
DAY = "2024-03-14"
LONG = f"time,edge,count\n{DAY} 08:00,North,2\n{DAY} 08:00,Station,1\n{DAY} 08:15,Station,3\n"
COUNTS = [[2, 1], [0, 3]]


@pytest.fixture
def imported(tmp_path):
    def call(arrivals=LONG, prices=None, edges=EDGES, delays=None, **options):
        tables = {"edges": edges, "arrivals": arrivals, "prices": prices, "delays": delays}
        for name, text in tables.items():
            if isinstance(text, str):
                tables[name] = tmp_path / f"{name}.csv"
                tables[name].write_text(text, encoding="utf-8")
        return eo.import_csv(**tables, **{"classifiers": 1} | options)

    return call


def test_names_capacities_times_and_kilometres(imported):
    instance = imported().instance
    assert instance.edge_names == ("North", "Station")
    assert instance.capacity.tolist() == [[2, 3], [2, 3]]
    assert instance.slot_times == (f"{DAY} 08:00", f"{DAY} 08:15")
    assert instance.delay[0, 1] == pytest.approx(0.1 * 111.195, rel=1e-5)  # a degree of latitude


@pytest.mark.parametrize(
    "arrivals",
    [
        LONG,
        LONG + "Total,,6\n",
        LONG.replace("edge", "Station").replace("North", " NORTH "),
        LONG.replace("time", "logged_at"),
        "\ufeffDate;Time;Site;Requests\r\n14.03.2024;8:15;Station;3\r\n14.03.2024;8:00;North;2,0\r\n"
        "14.03.2024;8:00;Station;1\r\n",
        "Counts by site,,,\n\ntime,Station,North,Remarks\n08:00,1,2,wet\n08:15,3,,\nTotal,4,2,\n",
        f",North,Station\n{DAY} 08:00,2,1\n{DAY} 08:15,0,3\n",
        "edge,08:00,08:15,Total\nStation,1,3,4\nNorth,2,,2\n",
        "North,Station\n2,1\n0,3\n",
        "slot,edge,count\n1,North,2\n1,Station,1\n2,Station,3\n",
        "time,edge,user_id\n08:14:59,North,7\n08:01,North,7\n08:07,Station,8\n" + "08:15,Station,9\n" * 3,
        "timestamp,lat,lon\n1710403200,0.9,0\n1710403201,0.6,1\n1710403202,0.4,0\n" + "1710404100,-1,0\n" * 3,
    ],
)
def test_every_layout_gives_the_same_counts(imported, arrivals):
    assert imported(arrivals).instance.arrivals.tolist() == COUNTS


def test_dataframes_give_what_files_give(imported):
    long = pd.read_csv(io.StringIO(LONG), parse_dates=["time"])
    wide = long.pivot_table("count", "time", "edge").rename_axis(None)
    edges = pd.read_csv(io.StringIO(EDGES), index_col="name")
    prices = pd.DataFrame({"price": [4.0, 5.0]}, index=wide.index)
    for arrivals in (long, wide):
        instance = imported(arrivals, prices, edges).instance
        assert instance.arrivals.tolist() == COUNTS
        assert instance.hub_cost.tolist() == [[4, 4], [5, 5]]


def test_the_user_names_unusual_columns(imported):
    text = "from,until,cell,bytes,hits\n08:00,09:00,North,9,2\n08:15,09:00,Station,9,3\n"
    named = {"time_column": "from", "edge_column": "cell"}
    assert imported(text, **named, count_column="hits").instance.arrivals.tolist() == [[2, 0], [0, 3]]
    assert imported(text, **named, events=True).instance.arrivals.tolist() == [[1, 0], [0, 1]]
    with pytest.raises(eo.InputError, match="is 'bytes' a count"):
        imported(text, **named)
    with pytest.raises(eo.InputError, match="does 'from', 'until' hold the times"):
        imported(text)


def test_a_row_of_figures_is_not_taken_for_the_header_of_numbered_edges(imported):
    with pytest.raises(eo.InputError, match="has 'slot', 'cell', 'hits'"):
        imported("slot,cell,hits\n1,2,3\n2,1,1\n", edges="id,lat,lon\n1,0,0\n2,0,1\n3,1,0\n")


def test_slots_gaps_and_scaling(imported):
    assert imported(slot_minutes=60).instance.arrivals.tolist() == [[2, 4]]
    assert imported(samples=60).instance.arrivals.tolist() == [[20, 10], [0, 30]]
    made = imported(LONG + f"{DAY} 08:45,North,1\n")
    assert made.instance.arrivals.tolist() == [*COUNTS, [0, 0], [1, 0]]
    assert (made.counts["arrivals_filled"], made.counts["empty_slots"]) == (4, 1)
    assert imported("time,North\n08:00,1\n09:00,2\n").instance.slot_times == ("08:00", "09:00")
    assert imported("lat,lon\n1,0\n1,0\n0,0\n", slots=2).instance.arrivals.tolist() == [[2, 1], [2, 1]]


def test_duplicates_need_a_rule(imported):
    twice = LONG + f"{DAY} 08:00,north,5\n"
    with pytest.raises(eo.InputError, match=r"line 5.*duplicate"):
        imported(twice)
    assert imported(twice, duplicates="sum").instance.arrivals[0, 0] == 7
    assert imported(twice, duplicates="first").instance.arrivals[0, 0] == 2


def hourly(date, *hours):
    return "time,North\n" + "".join(f"{date} {hour:02}:00,{at}\n" for at, hour in enumerate(hours, 1))


def test_clock_changes(imported):
    spring, autumn = hourly("2024-03-31", 0, 2, 3), hourly("2024-10-27", 0, 1, 1, 2)
    assert list(imported(spring, timezone="Europe/London").instance.arrivals[:, 0]) == [1, 2, 3]
    assert list(imported(spring).instance.arrivals[:, 0]) == [1, 0, 2, 3]
    instance = imported(autumn, timezone="europe/london").instance
    assert list(instance.arrivals[:, 0]) == [1, 2, 3, 4]
    assert instance.slot_times[1:3] == ("2024-10-27 01:00+01:00", "2024-10-27 01:00+00:00")
    for text, zone, message in [
        (autumn, None, "clocks went back"),
        (hourly("2024-10-27", 0, 1, 2), "Europe/London", "happened twice"),
        (hourly("2024-03-31", 0, 1), "Europe/London", "never happened"),
        (spring, "Mars/Olympus", "unknown time zone"),
    ]:
        with pytest.raises(eo.InputError, match=message):
            imported(text, timezone=zone)


@pytest.mark.parametrize(
    ("prices", "expected"),
    [
        ("price\n4\n", [[4, 4], [4, 4]]),
        ("edge,price\nStation,-1\nNorth,4\n", [[4, -1], [4, -1]]),
        ("zone,price\nStation,-1\nNorth,4\n", [[4, -1], [4, -1]]),
        (f"time,price\n{DAY} 08:10,5\n{DAY} 08:00,3\n{DAY} 08:00,3\n", [[4, 4], [5, 5]]),
        (f"time,North,Station\n{DAY} 07:00,1,\n{DAY} 08:15,2,7\n", [[1, 7], [2, 7]]),
        ("edge,08:00,08:15\nStation,1,2\nNorth,3,4\n", [[3, 1], [4, 2]]),
        ("time,price\n08:15,9\n22:00,2\n", [[2, 2], [9, 9]]),
    ],
    ids=["one", "by edge", "unusual header", "mean then last", "before the first", "across", "daily tariff"],
)
def test_prices(imported, prices, expected):
    assert imported(prices=prices).instance.hub_cost.tolist() == expected


def test_a_daily_tariff_follows_the_local_clock(imported):
    made = imported(hourly("2024-03-31", 0, 2, 3), "time,price\n00:00,1\n03:00,5\n", timezone="Europe/London")
    assert list(made.instance.hub_cost[:, 0]) == [1, 1, 5]


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        ({"delays": ",Station,North\nNorth,4,0\nStation,0,7\n"}, [[0, 4], [7, 0]]),
        ({"delays": "from,to,latency (ms)\nStation,North,7\n"}, [[0, 7], [7, 0]]),
        ({"edges": "name,North,Station\nNorth,0,4\nStation,7,0\n"}, [[0, 4], [7, 0]]),
    ],
)
def test_given_delays_go_from_row_to_column(imported, tables, expected):
    assert imported(**tables).instance.delay.tolist() == expected


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"arrivals": LONG.replace("North", "Nroth")}, "line 2.*'Nroth' is not an edge.*mean 'North'"),
        ({"arrivals": "time,Nroth,Station\n08:00,1,2\n"}, "'Nroth' is not an edge"),
        ({"arrivals": LONG.replace(",3", ",-3")}, "line 4.*at least 0"),
        ({"arrivals": LONG.replace(",3", ",2.5")}, "line 4.*whole number"),
        ({"arrivals": LONG.replace(f"{DAY} 08:15", "2224-03-14 08:15")}, "times run from.*too many"),
        ({"arrivals": LONG.replace(f"{DAY} 08:15", "08:15")}, "line 4.*has no date"),
        ({"arrivals": f"date,at,edge\n{DAY},08:00,North\n"}, "does 'at' hold the times"),
        ({"arrivals": "day,slot,edge\nMon,1,North\nTue,1,North\n"}, "line 3.*two days"),
        ({"arrivals": "lat,lon\n50,0\n"}, "km from every edge"),
        ({"edges": EDGES + "north,2,2,2\n"}, "line 4.*given twice"),
        ({"edges": EDGES.replace("capacity", "capacty")}, "call the column 'capacty' 'capacity'"),
        ({"edges": EDGES.replace("North,1", "North,100")}, "swapped"),
        ({"edges": "name\nNorth\nStation\n"}, "needs latitude and longitude"),
        ({"prices": f"time,price\n{DAY} 08:00,1\n{DAY} 08:00,2\n"}, "line 3.*prices differ"),
        ({"prices": f"time,price\n{DAY} 08:00Z,1\n"}, "UTC offset, but the arrivals have local times"),
        ({"prices": "time,price\n2023-03-14 08:00,1\n"}, "prices run from 2023"),
        ({"prices": "edge,price\nNorth,1\n"}, "no price for 'Station'"),
        ({"delays": "from,to,delay\nNorth,North,0\n"}, "no delay between"),
        ({"classifiers": 5}, "capacities add up to 5"),
        ({"max_capacity": 9}, "no effect"),
        ({"slots": 9}, "times set the number of slots"),
    ],
)
def test_faults_are_named(imported, given, message):
    with pytest.raises(eo.InputError, match=message):
        imported(**given)


@pytest.mark.parametrize("seed", seeds(5))
def test_events_land_where_a_plain_loop_puts_them(imported, seed):
    rng = np.random.default_rng(seed)
    seconds, edges = [0, *rng.integers(0, 7200, 40), 7199], rng.integers(0, 2, 42)
    expected = np.zeros((12, 2), int)
    for second, edge in zip(seconds, edges, strict=True):
        expected[second // 600, edge] += 1
    times = pd.Timestamp("2024-03-14 23:00", tz="Asia/Kolkata") + pd.to_timedelta(seconds, "s")
    events = pd.DataFrame({"time": times, "edge": np.array(["North", "Station"])[edges]})
    assert np.array_equal(imported(events, slot_minutes=10).instance.arrivals, expected)


NOISE = ["", "-1", "1e18", "1,5", "NaN", "x", "North", "Station", "time", "slot", "date", "lat", "Total", "0"]
NOISE += ["08:00", DAY, "0001-01-01", "9999-12-31 23:59", f"{DAY}T08:00Z", "1710403200", '"', "\n", "price"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", seeds(3))
def test_spoilt_tables_give_an_instance_or_an_input_error(imported, seed):
    rng = np.random.default_rng(seed)
    for _ in range(12):
        tables = {
            "edges": EDGES,
            "arrivals": rng.choice([LONG, hourly(DAY, 8), "lat,lon\n1,0\n", "slot,edge\n1,North\n"]),
            "prices": rng.choice(["time,price\n08:00,1\n", f"time,North,Station\n{DAY} 08:00,1,2\n"]),
            "delays": rng.choice(["from,to,delay\nNorth,Station,1\n", ",North,Station\nNorth,0,1\n"]),
        }
        name = rng.choice(["arrivals", *tables])
        rows = [line.split(",") for line in tables[name].splitlines()]
        for _ in range(rng.integers(1, 3)):
            rows[rng.integers(len(rows))][rng.integers(len(rows[0]))] = rng.choice(NOISE)
        tables[name] = "\n".join(map(",".join, rows))
        with suppress(eo.InputError):
            made = imported(**tables, timezone=rng.choice([None, "Europe/Paris"]))
            assert made.instance.n_samples == made.counts["arrivals"]


def test_the_shipped_example(cli, tmp_path):
    tables = [f"--{name}={EXAMPLE / name}.csv" for name in ("edges", "arrivals", "prices")]
    shown = cli("import", "csv", *tables, "-o", tmp_path / "day.npz", "--json").json
    assert (shown["edges"], shown["slots"], shown["counts"]["arrivals_filled"]) == (5, 12, 1)
    assert eo.load(tmp_path / "day.npz").n_samples == pd.read_csv(EXAMPLE / "arrivals.csv")["count"].sum()


def test_the_output_may_not_replace_an_input(cli, tmp_path):
    feed = tmp_path / "feed.json"
    feed.write_text("[]")
    tables = [f"--{name}={EXAMPLE / name}.csv" for name in ("edges", "arrivals")]
    assert "this is an input" in cli("import", "csv", *tables, "--prices", feed, "-o", feed).err
    assert feed.read_text() == "[]"


def test_eua_users_go_to_their_nearest_site(data):
    from sklearn.metrics.pairwise import haversine_distances

    sites, users = data / "eua/site-optus-melbCBD.csv", data / "eua/users-melbcbd-generated.csv"
    places = np.radians(pd.read_csv(users)), np.radians(pd.read_csv(sites)[["LATITUDE", "LONGITUDE"]])
    expected = np.bincount(haversine_distances(*places).argmin(axis=1), minlength=125)
    assert eo.import_csv(sites, users, slots=1).instance.arrivals.tolist() == [list(expected)]
