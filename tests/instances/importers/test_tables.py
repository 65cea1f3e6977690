import csv
import io
import re
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgeopt import InputError
from edgeopt.instances.importers.tables import read_table, rows
from support.tiny import seeds


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def read(content, expect=(), **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, expect, **options)

    return read


def column(saved, *cells, **options):
    return saved("id;x\n" + "".join(f"a;{cell}\n" for cell in cells), **options)


@pytest.mark.parametrize("expect", [(), ("name", "unit price")])
@pytest.mark.parametrize(
    "text",
    [
        "name,unit_price\na,1.5\nb,-1200\n",
        "\ufeffName; Unit Price \r\na;1,5\r\nb;-1.200\r\n",
        "name\tUNIT PRICE (EUR)\ra \t1.5\rb\t\u22121\u00a0200",
        "sep=|\nname|unitPrice\na|15e-1\nb|-1,200.00\n",
        'Prices,,\n,,\nname,unit price,\n\n"a", "1.5",\n  \n,,\n# checked\nb,-1200,\n\n',
        ",name,unit price\n0,a,1.5\n1,b,-1200\n",
    ],
)
def test_ways_of_saving_give_the_same_table(saved, text, expect):
    table = saved(text, expect)
    assert list(table.text("name")) == ["a", "b"]
    assert list(table.numbers("unit price")) == [1.5, -1200]


def test_expected_names_find_the_header_below_metadata(saved):
    assert list(saved("Exported,today\nBy,us\nname,x\na,1\n", ["x"]).numbers("x")) == [1]


def test_errors_count_the_lines_inside_quotes(saved):
    table = saved('text,x\n"two\nlines, ""quoted""",1\n\nb,12 kg\n')
    assert table.text("text")[0] == 'two\nlines, "quoted"'
    with pytest.raises(InputError, match=r"table.csv: line 5, column 'x': '12 kg' is not a number"):
        table.numbers("x")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,x\n", "no rows"),
        ("a,x\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("a,x\n1,2\n3", "line 3 has 1 cells.*cut short"),
        ('a,x\n1,2\n3,"4\n5,6\n', "line 3 has a misplaced quote"),
        ("a,x\ncafé,1\n".encode("latin-1"), "not UTF-8"),
        ("a,x\n1,2\n".encode("utf-16"), "UTF-16"),
        ("x,x\n1,2\n", "2 columns called 'x'"),
        ("a,b\n1,2\n", "needs a column called 'x', but has 'a', 'b'"),
        ("a,x\n1,NA\n", "line 2.*is empty"),
        ("a,x\n1,inf\n", "not a number"),
        ("a,x\n1,1e999\n", "too large"),
        ("a;x\n1;1.5\n2;2,5\n", "line 3.*not a number"),
        ("a;x\n1;7\n2;1.234\n", "line 3.*'1.234' can be read two ways"),
        ('a,x\n1,"1,234"\n', "two ways"),
    ],
)
def test_faults_are_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        saved(content, ["a", "x"]).numbers("x")


def test_what_settles_a_thousand_or_one(saved):
    assert saved("a,x\n1,1.234\n").numbers("x") == [1.234]
    assert saved("a;x\n0,5;1.234\n").numbers("x") == [1234]
    assert saved("a;x\n0.5;1.234\n").numbers("x") == [1.234]
    assert column(saved, "1,234", decimal=",").numbers("x") == [1.234]
    assert column(saved, "1,234", decimal=".").numbers("x") == [1234]
    assert list(column(saved, "", "n/a", "2").numbers("x", empty=-1)) == [-1, -1, 2]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-14 20:15",
        "2024-03-14T20:15:00.000",
        "2024/3/14 20:15",
        "14.03.2024 20:15",
        "14/03/2024 20:15:00",
        "3/14/24 8:15 PM",
        "14 Mar 2024 20:15",
        "March 14, 2024, 8:15 pm",
    ],
)
def test_spellings_of_a_local_time(saved, cell):
    assert column(saved, cell).times("x")[0] == pd.Timestamp(2024, 3, 14, 20, 15)


@pytest.mark.parametrize(
    "cell",
    ["2024-03-14T20:15Z", "2024-03-15 01:45+0530", "14.03.2024 20:15 UTC", "1710447300", "1710447300000"],
)
def test_spellings_of_an_instant(saved, cell):
    assert column(saved, cell).times("x")[0] == pd.Timestamp("2024-03-14 20:15", tz="UTC")


def test_the_date_order_comes_from_the_column_or_the_user(saved):
    assert list(column(saved, "01/02/2024", "13/02/2024 08:00").times("x").month) == [2, 2]
    assert list(column(saved, "01/02/2024", "01/13/2024").times("x").month) == [1, 1]
    assert column(saved, "01/02/2024").times("x", date_order="day-first").month == [2]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024"], "two ways"),
        (["13/02/2024", "02/13/2024"], "line 3.*not a time"),
        (["2024-02-30"], "not a time"),
        (["2024-01-01", "now"], "line 3.*not a time"),
        (["2024-01-01 08:00 CET"], "not a time"),
        (["9999-12-31"], "not between 1800 and 2250"),
        (["45292.25"], "not a time"),
        (["2024-01-01 08:00Z", "2024-01-01 09:00"], "line 3.*no UTC offset"),
    ],
)
def test_doubtful_times_are_refused(saved, cells, message):
    with pytest.raises(InputError, match=message):
        column(saved, *cells).times("x")


def test_dataframes_and_workbooks_keep_their_values(tmp_path):
    times = pd.date_range("2024-02-01", periods=2, name="Time")
    frame = pd.DataFrame({"x": [1.234, np.nan], "name": [" a", None]}, index=times)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Data", startrow=3, startcol=1)
    for source in (frame, tmp_path / "book.xlsx"):
        table = read_table(source, ["x"])
        assert list(table.times("time")) == list(times)
        assert list(table.numbers("x", empty=0)) == [1.234, 0]
        assert list(table.text("name")) == ["a", ""]


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "MAX_CELLS", "MAX_COLUMNS"])
def test_limits(saved, monkeypatch, limit):
    monkeypatch.setattr(rows, limit, 2)
    with pytest.raises(InputError, match="at most"):
        saved("a,b,c\n1,2,3\n")


@given(
    st.lists(st.tuples(st.text('ab ,;|\t"\n#é'), st.floats(-1e15, 1e15)), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
)
def test_what_is_written_is_read_back_or_called_ambiguous(saved, records, separator, decimal):
    text = io.StringIO()
    spelt = [(name, repr(x).replace(".", decimal)) for name, x in records]
    csv.writer(text, delimiter=separator).writerows([("name", "x"), *spelt])
    table = saved(text.getvalue(), ["name", "x"])
    assert list(table.text("name")) == [name.strip() for name, _ in records]
    try:
        assert list(table.numbers("x")) == [x for _, x in records]
    except InputError as error:
        assert "two ways" in str(error)


PIECES = [
    *'x,;\t"\n\r -+.:/eTZ#',
    "1",
    "00",
    "234",
    "2024",
    "2024-01-01",
    "1/2/24",
    "08:00",
    "\ufeff",
    "\u0663",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), max_size=4))
def test_noise_gives_values_or_an_input_error(saved, cells):
    with suppress(InputError):
        assert np.isfinite(column(saved, *cells).numbers("x")).all()
    with suppress(InputError):
        assert column(saved, *cells).times("x").notna().all()


def test_the_decimal_option_only_settles_doubt(saved):
    assert list(column(saved, "53.5436", "1.234", decimal=",").numbers("x")) == [53.5436, 1.234]


def test_a_count_among_plain_ones_has_thousands(saved):
    assert list(column(saved, "7", "1.234").whole_numbers("x")) == [7, 1234]
    with pytest.raises(InputError, match="two ways"):
        column(saved, "5.000", "1.250").whole_numbers("x")


def test_text_in_a_workbook_is_as_doubtful_as_in_a_csv_file(tmp_path):
    pd.DataFrame({"x": ["1.234"]}).to_excel(tmp_path / "book.xlsx", index=False)
    with pytest.raises(InputError, match="two ways"):
        read_table(tmp_path / "book.xlsx").numbers("x")
    assert read_table(tmp_path / "book.xlsx", decimal=",").numbers("x") == [1234]


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", "<c/>" * 2_000_000)
    with pytest.raises(InputError, match="unpacks to 8 MB"):
        read_table(tmp_path / "book.xlsx")


@pytest.mark.parametrize("seed", seeds(1))
def test_a_damaged_workbook_gives_a_table_or_an_input_error(tmp_path, seed):
    rng, whole = np.random.default_rng(seed), io.BytesIO()
    pd.DataFrame({"x": [1.5, 2], "name": ["a", "b"], "time": pd.Timestamp(2024, 1, 1)}).to_excel(whole)
    with zipfile.ZipFile(whole) as book:
        members = {name: book.read(name) for name in book.namelist()}
    for _ in range(40):
        name = rng.choice([name for name in members if "theme" not in name and "docProps" not in name])
        values = list(re.finditer(rb'(?<==")[^"]*|(?<=<v>)[^<]*', members[name]))
        start, end = values[rng.integers(len(values))].span()
        noise = rng.choice([b"", b"-1", b"x", b"9999999", b"1e999", b"<", b"s", b"A0"])
        with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as book:
            for other, content in members.items():
                book.writestr(other, content[:start] + noise + content[end:] if other == name else content)
        with suppress(InputError):
            assert np.isfinite(read_table(tmp_path / "book.xlsx", ["x"]).numbers("x")).all()
