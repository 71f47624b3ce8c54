"""Tables of points, as people and spreadsheets save them."""

import json
from pathlib import Path

import pytest
from support import CASE_1A, convoy, refusal

CLEAN = "thickness,materials.0.total,source\n1,0.5,incident\n10.5,0.25,interior\n"
COMMAND = ["sweep", CASE_1A, "-n", 10, "--no-output", "--json", "--points", "points.csv"]


def points(text):
    Path("points.csv").write_bytes(text.encode())
    output = json.loads(convoy(*COMMAND).stdout)
    return {name: output["arrays"][name] for name in output["parameters"].split()}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.upper(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "\u00a0 ,\t"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        '"' + CLEAN.replace(",", '","').replace("\n", '"\n"') + '"',
        "\n" + CLEAN.replace("\n", "\n\n,,\n"),
        "," + CLEAN.replace("\n", ",,\n,"),
        "Slabs; second try\nExported,2027\n\n" + CLEAN,
        "Slabs,,\n" + CLEAN.replace("\n10", '\n# a 2" slab; thick\n10') + "# end; really\n",
    ],
)
def test_the_form_of_a_table_makes_no_difference(text):
    assert points(text) == {
        "thickness": [1, 10.5],
        "materials.0.total": [0.5, 0.25],
        "source": ["incident", "interior"],
    }


def test_tables_of_one_column_or_of_text_alone():
    assert points("Slabs, thin\nzones\n1\n2\n") == {"zones": [1, 2]}
    assert points("My points\nzones\n1\n2\n") == {"zones": [1, 2]}
    text = 'Both\nsource,title\nincident,"a; ""b"", é"\ninterior,c: d\n'
    assert points(text) == {"source": ["incident", "interior"], "title": ['a; "b", é', "c: d"]}


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (b"", 1, "names its columns"),
        (b"thickness\n", 1, "rows of values"),
        (b"1,2\n3,4\n", 1, "names its columns"),
        (b"thickness;zones\n1;2\n0,5;2\n", 3, "decimal point"),
        (b"thickness\n1\n0,5\n", 3, "decimal point"),
        (b"thickness,zones\n1,2\n\n3,\n", 4, "no value for 'zones'"),
        (b"thickness,zones\n1,2\n#DIV/0!,2\n", 3, "'#DIV/0!'"),
        (b"thickness,zone\n1,2\n", 2, "did you mean 'zones'"),
        (b'thickness,title\n1,"a\n2,b\n', 2, "never closes"),
        (b"thickness,title\r\n1,a\r\n2,\xe9\r\n", 3, "UTF-8"),
        (CLEAN.encode("utf-16"), 1, "UTF-8"),
        (b"a," * 2000, 1, "1000 columns"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused_at_its_line(content, line, words):
    Path("points.csv").write_bytes(content)
    message = refusal(*COMMAND)
    assert f"points.csv:{line}" in message and words in message


def test_the_table_is_never_overwritten():
    Path("points.csv").write_text(CLEAN)
    assert "this is the input" in refusal(*COMMAND, "--csv", "./points.csv")
