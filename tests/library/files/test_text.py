"""Delimited text: ordinary files read as clean ones do, and faulty ones are refused by place."""

import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.linalg import circulant, toeplitz

import deeprecover_nb as dr

X = [[1.5, -2, 3], [4, 0.25, -6]]
LABELLED = [[0.5, 7], [1.5, 8]]
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "x.csv"

    def load(content, **options):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return dr.load_matrix(path, **options)

    return load


ORDINARY = {
    "commas": "1.5,-2,3\n4,0.25,-6",
    "padded": " 1.5 ,  -2,\t3\n4, .25, -6.\n",
    "a space after each comma": "1.5, -2, 3\n4, 0.25, -6\n",
    "aligned": "   1.5e+00  -2.0D+00 +3\n\t4 2.5E-1   -6\n",
    "trailing tabs": "1.5\t-2\t3\t\n4\t0.25\t-6\t\n",
    "semicolons": "1,5;-2;3\r\n4;0,25;-6\r\n",
    "semicolons and points": "1.5;-2;3\r4;0.25;-6\r",
    "spaces and decimal commas": "1,5 -2 3\n4 0,25 -6\n",
    "quoted decimal commas": '"1,5",-2,3\n4,"0,25",-6\n',
    "all quoted": '"1.5","-2","3"\n"4","0.25","-6"\n',
    "typographic minus": "1.5,−2,3\n4,2.5e−1,–6\n",
    "comments": "# a, b; 1\n% 7 8 9\n1.5,-2,3 # first\n// 1,2,3\n4,0.25,-6\n",
    "titles": "Run 3; day 2, morning\n2031-01-05\n\na,b,c\n1.5,-2,3\n\n4,0.25,-6\n\n",
    "title of two words": "My matrix\n1.5 -2 3\n4 0.25 -6\n",
    "title with a number": "Run 3\n1.5 -2 3\n4 0.25 -6\n",
    "sheet with margins": "Results,,,,\n,,,,\n,1.5,-2,3,\n,4,0.25,-6,\n,,,,\n",
    "excel's hint": "sep=;\n1,5;-2;3\n4;0,25;-6\n",
    "pandas": ",0,1,2\n0,1.5,-2.0,3.0\n1,4.0,0.25,-6.0\n",
    "pandas, trailing commas": ",0,1,2,\n0,1.5,-2.0,3.0,\n1,4.0,0.25,-6.0,\n",
    "pandas, named": ",a,b,c\n7,1.5,-2,3\n3,4,0.25,-6\n",
    "pandas, named index": "site,a,b,c\nnorth end,1.5,-2,3\nsouth,4,0.25,-6\n",
    "pandas, spaces": " 0 1 2\n0 1.5 -2.0 3.0\n1 4.0 0.25 -6.0\n",
    "pandas, tabs": "\t0\t1\t2\n0\t1.5\t-2.0\t3.0\n1\t4.0\t0.25\t-6.0\n",
    "write.csv": '"","V1","V2","V3"\n"1",1.5,-2,3\n"2",4,0.25,-6\n',
    "write.csv2": '"";"V1";"V2";"V3"\n"1";1,5;-2;3\n"2";4;0,25;-6\n',
    "write.table": '"a b" "c" "d"\n"1" 1.5 -2 3\n"2" 4 0.25 -6\n',
    "write.table, unquoted": "V1\tV2\tV3\n1\t1.5\t-2\t3\n2\t4\t0.25\t-6\n",
    "R's console": "     [,1] [,2] [,3]\n[1,]  1.5 -2.00  3\n[2,]  4.0  0.25 -6\n",
    "Octave": "# name: x\n# type: matrix\n# rows: 2\n 1.5 -2 3\n 4 0.25 -6\n\n",
    "R, filtered": "a b c\n2 1.5 -2 3\n4 4 0.25 -6\n",
    "R, no header": '"1" 1.5 -2 3\n"2" 4 0.25 -6\n',
    "pandas, dates": "day,a,b,c\n2031-01-05,1.5,-2,3\n2031-01-06,4,0.25,-6\n",
    "pandas, only the index named": "site,0,1,2\nnorth,1.5,-2,3\nsouth,4,0.25,-6\n",
    "pandas, reset_index": ",index,a,b,c\n0,0,1.5,-2,3\n1,1,4,0.25,-6\n",
    "pandas, reset_index of words": ",index,a,b,c\n0,u,1.5,-2,3\n1,v,4,0.25,-6\n",
    "oscilloscope": "x-axis,1,2\nsecond,Volt,Volt\n1.5,-2,3\n4,0.25,-6\n",
    "instrument": "Model,DS1\nPoints,2\nScale,0.5,2\n\nt,a,b\n1.5,-2,3\n4,0.25,-6\n",
    "empty rows round the table": ",,\n1.5,-2,3\n4,0.25,-6\n,,\n,,\n",
    "code fence": "```csv\n1.5,-2,3\n4,0.25,-6\n```\n",
    "Windows-1252 title": "Température\n1.5,-2,3\n4,0.25,-6\n".encode("cp1252"),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_files(load, kind):
    assert load(ORDINARY[kind]).tolist() == X


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7", [[7]]),
        ("1,2\n3,4", [[1, 2], [3, 4]]),
        ("0,1,2\n3,4,5", [[0, 1, 2], [3, 4, 5]]),
        ("a,b\n1,5\n2,6\n3,7", [[1, 5], [2, 6], [3, 7]]),
        ("3,100000\n4,5", [[3, 100000], [4, 5]]),
        ("1,5\n2,25", [[1, 5], [2, 25]]),
        ("1,2,3\n.5,.25,1.5", [[1, 2, 3], [0.5, 0.25, 1.5]]),
        ("0,0.5\n1,1.5", [[0, 0.5], [1, 1.5]]),
        ("Results\n1,0.5\n2,1.5", [[1, 0.5], [2, 1.5]]),
        ("rate,48000\n0,0.5,7\n1,1.5,8", [[0, 0.5, 7], [1, 1.5, 8]]),
        ("Title\n\n1,5\n2,6", [[1, 5], [2, 6]]),
        ("a b\n2 0.1 0.2\n4 0.3 0.4", [[0.1, 0.2], [0.3, 0.4]]),
        ("x-axis,1\nsecond,Volt\n0.0,0.12\n0.1,0.15", [[0, 0.12], [0.1, 0.15]]),
        ("1.5\r\r\n2\r\r\n", [[1.5], [2]]),
        ("My matrix\n1,-2\n3,4", [[1, -2], [3, 4]]),
        ("Rate: 48000\n0.5\n1.5", [[0.5], [1.5]]),
        ("1.5 # one\n2.5 # two", [[1.5], [2.5]]),
        ("#,a\n7,5", [[7, 5]]),
        ("x\n1.5\n2", [[1.5], [2]]),
        (",0\n0,1.5\n1,2.5", [[1.5], [2.5]]),
        ('"x"\n"1" 1.5\n"2" 2.5', [[1.5], [2.5]]),
        ("1,234;5,678", [[1.234, 5.678]]),
        ("1.234,5;2.000", [[1234.5, 2000]]),
        ("1\xa0234,5;2 000", [[1234.5, 2000]]),
        ('"1,234.5",2', [[1234.5, 2]]),
    ],
)
def test_small_tables(load, text, expected):
    assert load(text).tolist() == expected


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1,2,3\n4,,6", "Line 2, column 2 is empty"),
        ("1,2,3\n4,5,", "Line 2, column 3 is empty"),
        (",2,3\n4,5,6", "Line 1, column 1 is empty.*header=True, index=True"),
        ("a,b,c\n1,2,\n4,5,", "Line 2, column 3 is empty"),
        ("1\t\t3\n4\t5\t6", "Line 1, column 2 is empty"),
        ("1,2,3\n\n4,5\n7,8,9", "Line 3 is ragged"),
        ("1 2\n4 5 6\n7 8 9", "Line 1 is ragged"),
        ("1,2\n3,4\n5", "Line 3 is ragged"),
        ("1,2,3\n4;5;6\n7;8;9", "Line 1 is ragged"),
        ("1,2\n3,4\nThe end", "Line 3 is ragged"),
        ("1,two,3\n4,5,6", "Line 1 .*two.* faulty row"),
        ("one,2,3\n4,5,6", "Line 1 .*one.* faulty row"),
        ("1,2\n3,1_0", "Line 2, column 2 holds '1_0'"),
        ("1.5,2\n3,4 %", "Line 2, column 2"),
        ("NA,NA\n1,2", "Line 1, column 1 holds 'NA'"),
        ("#N/A,#N/A\n1,2", "Line 1, column 1 holds '#N/A'"),
        ("1,2\n#N/A,\n5,6", "Line 2, column 1 holds '#N/A'"),
        ("1,2\n#DIV/0!,4", "Line 2, column 1 holds '#DIV/0!'"),
        ("1\t2\n#Н/Д\t#Н/Д\n5\t6", "Line 2, column 1 holds '#Н/Д'"),
        ("1.5\n########\n3", "Line 2, column 1 holds '########'"),
        ("1;2\n3;########\n5;6", "Line 2, column 2 holds '########'"),
        ("1.5 2 #NV\n3 4.5 #NV", "Line 1, column 3 holds '#NV'"),
        ("TRUE,0.5\nFALSE,0.25\nTRUE,1", "Line 1, column 1 holds 'TRUE'"),
        ("ok,a\nTRUE,0.5\nFALSE,0.25", "Line 2, column 1 holds 'TRUE'"),
        ("kind,a\nred,0.5\nred,0.25", "Line 2, column 1 holds 'red'"),
        (",a,b\ntea,5,\noats,3,\nrice,5,7", "Line 2, column 3 is empty"),
        (",a\nsales,5\n% change,7\ncosts,2", "Line 3 may be a row or a comment"),
        ("0,1\n2.5,3.5\n4.5,", "Line 3, column 2 is empty"),
        ("# name: a\n 1 2\n\n# name: b\n 3 4", "several variables"),
        ("# name: a\n# type: sparse matrix\n1 1 5", "-v7"),
        ("X =\n\n   1.0e+03 *\n\n 1.2 0.003\n 0.005 2.5", "factor"),
        (",0,1\n0,1.5,\n1,2.5,3.5", "Line 2, column 3 is empty"),
        ("1 -inf", "column 2 holds '-inf'"),
        ("1 1e999", "column 2 holds '1e999'"),
        ("(1+2j) (3+0j)", r"no row of numbers.*column 2 holds .*3\+0j"),
        ("1,5;2.5", "Line 1, column 2 holds '2.5'"),
        ("loss,acc\ntensor(1.5),0.1\ntensor(0.7),0.2", "Line 2, column 1 holds 'tensor"),
        ("a,b\nnp.float64(1.5),0.1\nnp.float64(2.5),0.2", "Line 2, column 1 holds 'np"),
        (" 0.10E+01-0.20E+01\n 0.30E+01 0.40E+01", "Line 1 .* faulty row"),
        ("# name: a\n# type: diagonal matrix\n1\n1", "-v7"),
        ("a,b\n", "no row of numbers"),
        ("# nothing\n\n", "no numbers"),
        ("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 5", "mmread"),
    ],
)
def test_faults_are_named(load, text, says):
    with pytest.raises(ValueError, match=says):
        load(text)


DOUBTS = {
    "1,234\t5": {"decimal=','": [[1.234, 5]], "decimal='.'": [[1234, 5]]},
    "1.234;5": {"decimal=','": [[1234, 5]], "decimal='.'": [[1.234, 5]]},
    "1,05\n2,5": {"decimal=','": [[1.05], [2.5]], "delimiter=','": [[1, 5], [2, 5]]},
    "Volt\n3,1\n2,7": {"decimal=','": [[3.1], [2.7]], "delimiter=','": [[3, 1], [2, 7]]},
    "1,5\n2\n3,5": {"decimal=','": [[1.5], [2], [3.5]]},
    "Zeit,Spannung\n0,5,1,25": {"delimiter=','": [[0, 5, 1, 25]]},
    "Zeit,Spannung\n0,001,1,25\n0,002,1,37": {"delimiter=','": [[0, 1, 1, 25], [0, 2, 1, 37]]},
    "0,1\n2.5,3": {"header=True": [[2.5, 3]], "header=False": [[0, 1], [2.5, 3]]},
    "0\n0.25": {"header=True": [[0.25]], "header=False": [[0], [0.25]]},
    "0,1,2\n7,-3,5": {"header=True": [[7, -3, 5]], "header=False": [[0, 1, 2], [7, -3, 5]]},
    "1990,1995\n5,7": {"header=True": [[5, 7]], "header=False": [[1990, 1995], [5, 7]]},
    "id,a\n17,5\n4,6": {"index=True": [[5], [6]], "index=False": [[17, 5], [4, 6]]},
    "index,a\n1.33,5": {"index=True": [[5]], "index=False": [[1.33, 5]]},
    "My data\n1 .5 7": {"index=True": [[0.5, 7]], "index=False": [[1, 0.5, 7]]},
    "my data\n4 5 6": {"index=True": [[5, 6]], "index=False": [[4, 5, 6]]},
    "a\n2\t0.5": {"index=True": [[0.5]], "index=False": [[2, 0.5]]},
    ",,a,b\n0,1,0.5,7": {"index=True": [[0.5, 7]], "index=False": [[0, 1, 0.5, 7]]},
    ",,a,b\np,u,0.5,7\np,v,1.5,8": {"index=True": LABELLED},
    ",index,a\n0,7,0.5": {"index=True": [[0.5]], "index=False": [[0, 7, 0.5]]},
    ",A,A\n,a,b\nk,,\n0,0.5,7\n1,1.5,8": {"skip_rows=3, index=True": LABELLED},
    "O.5\n1.5": {"header=True": [[1.5]]},
    "$1.5,$2\n3.5,4": {"header=True": [[3.5, 4]]},
    "x\nabout 1.5\n2.5": {"skip_rows=2": [[2.5]]},
    "2.5 V\n1.5": {"skip_rows=1": [[1.5]]},
    "Scope\n1000\n0.5\nt,a\n0.5,7\n1.5,8": {"skip_rows=4": LABELLED},
    "0.5 // largest value\n4 // samples\n# Samples\n0.25": {
        "skip_rows=2": [[0.25]],
        "header=False": [[0.5], [4], [0.25]],
    },
    "1 2 // size\n0.5 7": {"skip_rows=1": [[0.5, 7]], "header=False": [[1, 2], [0.5, 7]]},
    "0.5,7\n,\n1.5,8": {"skip_empty=True": LABELLED},
    "0.5\t7\n\t\n1.5\t8": {"skip_empty=True": LABELLED},
    "a,b\n,\n0.5,7\n1.5,8": {"skip_empty=True": LABELLED},
    "1.5\n\n3": {"skip_empty=True": [[1.5], [3]]},
    'x\n1.5\n""': {"skip_empty=True": [[1.5]]},
    "0,1\n0.5,7\n,\n1.5,8": {
        "header=True, skip_empty=True": LABELLED,
        "header=False, skip_empty=True": [[0, 1], *LABELLED],
    },
}


def suggested(error):
    """The options in a refusal, each with the shape that it promises."""
    found = re.findall(r"(?:give|or) (\w+=.*?) \(for (\d+) × (\d+) numbers\)", str(error))
    return {call: (int(rows), int(columns)) for call, rows, columns in found}


@pytest.mark.parametrize("text", DOUBTS)
def test_a_doubt_names_the_options_that_settle_it(load, text):
    with pytest.raises(ValueError, match=r"Line \d is (ambiguous|ragged)") as refusal:
        load(text)
    readings = {call: load(text, **eval(f"dict({call})")) for call in suggested(refusal.value)}
    assert {call: matrix.tolist() for call, matrix in readings.items()} == DOUBTS[text]


@pytest.mark.parametrize("top", ["True,False", "a,b"])
def test_header_false_drops_no_row(load, top):
    with pytest.raises(ValueError, match=f"Line 1.* holds '{top.split(',')[0]}'"):
        load(f"{top}\n1,0", header=False)


def test_other_options(load):
    assert load("2 2\n1:2\n3:4", skip_rows=1, delimiter=":").tolist() == [[1, 2], [3, 4]]
    assert load(",10,20\n5,1,2", header=True, index=True).tolist() == [[1, 2]]
    assert load("a,b\n1,2\n3,4", header=True).tolist() == [[1, 2], [3, 4]]
    assert load("My data\n10,20\n3,4.5", header=True).tolist() == [[3, 4.5]]
    wrong = {"header": 0}, {"decimal": ";"}, {"delimiter": ", "}, {"name": "x"}, {"skip_empty": 1}
    for options in wrong:
        with pytest.raises(ValueError, match=next(iter(options))):
            load("1,2", **options)


matrices = arrays(
    float,
    array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=4),
    elements=st.floats(allow_nan=False, allow_infinity=False) | st.integers(-2, 2).map(float),
)
dialects = st.sampled_from([",.", "\t.", " .", ";,"])


def cells(matrix, decimal, labels):
    rows = [[repr(x).replace(".", decimal) for x in row] for row in matrix.tolist()]
    columns = range(matrix.shape[1])
    if labels == "pandas":
        return [["", *map(str, columns)], *([str(i), *row] for i, row in enumerate(rows))]
    if labels == "R":
        top = ['""', *(f'"V{j + 1}"' for j in columns)]
        return [top, *([f'"{i + 1}"', *row] for i, row in enumerate(rows))]
    return [[f"c{j}" for j in columns], *rows] if labels else rows


@seeded
@given(
    matrices,
    dialects,
    st.sampled_from([None, "names", "pandas", "R"]),
    st.sampled_from(["", "# 1,2;3\n", "Measured on Monday, again\n\n"]),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    st.sampled_from("-−"),
)
def test_every_style_gives_the_same_numbers(load, matrix, dialect, labels, top, end, coding, minus):
    text = top + "".join(dialect[0].join(row) + end for row in cells(matrix, dialect[1], labels))
    assert np.array_equal(load(text.replace("-", minus).encode(coding)), matrix)


def test_a_title_with_a_word_for_each_column_is_no_header(load):
    assert load("Measured on Monday\n0 1\n0 1.5 2.5\n1 3.5 4.5\n").tolist() == [
        [1.5, 2.5],
        [3.5, 4.5],
    ]


@seeded
@given(matrices, dialects, st.sampled_from(["", "oops", "NaN", "1.2.3", None]), st.data())
def test_one_spoilt_cell_is_never_read_past(load, matrix, dialect, spoilt, data):
    rows = cells(np.vstack([matrix, matrix]), dialect[1], None)
    i, j = (data.draw(st.integers(0, size - 1)) for size in (len(rows), len(rows[0])))
    rows[i][j : j + 1] = [] if spoilt is None else [spoilt]
    with pytest.raises(ValueError, match=rf"Line {i + 1}\b"):
        load("\n".join(map(dialect[0].join, rows)))


CELLS = ["0", "1", "2", "05", "1.5", "1,5", "1.234", "", "a", "index", "NA", "# c", '"1"', "4 // n"]


@settings(seeded, max_examples=100)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=3), max_size=4),
    st.sampled_from(",;\t "),
)
def test_any_table_loads_or_is_refused_with_options_that_work(load, rows, between):
    text, ways = "\n".join(map(between.join, rows)), {}
    try:
        assert np.isfinite(load(text)).all()
    except ValueError as error:
        problem, ways = str(error).split("x.csv. ")[1], suggested(error)
    else:
        problem = "It loads"
    assert problem.startswith(("Line", "It"))
    assert bool(ways) == ("=" in problem)
    for call, shape in ways.items():
        assert load(text, **eval(f"dict({call})")).shape == shape


@pytest.mark.parametrize("style", ["{1},{2}\n", "{0} {1} {2}\r\n", "r{0};{1};{2}\n"])
def test_a_long_table_keeps_to_the_rules_to_its_end(load, style):
    x = np.random.default_rng(0).normal(size=(6000, 2)).round(12)
    lines = [style.format(i, *row) for i, row in enumerate(x)]
    lines = [line.replace(".", ",") if ";" in line else line for line in lines]
    top, between = style.format("index", "a", "b"), re.search("[, ;]", style)[0]
    assert np.array_equal(load(top + "".join(lines)), x)
    assert np.array_equal(load(top + "".join([*lines[:5000], "# pause\n\n", *lines[5000:]])), x)
    faults = [style.format(1, 2, cell) for cell in ("nan", "", f"3{between}4")]
    for fault in [*faults, style.format("#N/A", "#N/A", 3), f'""{between}\n']:
        with pytest.raises(ValueError, match=r"Line 5002\b"):
            load(top + "".join([*lines[:5000], fault, *lines[5000:]]))


@pytest.mark.slow
def test_a_million_rows_take_little_memory(load):
    content = b"0.125,-2.5\n" * 10**6
    tracemalloc.start()
    try:
        matrix = load(content)
        assert tracemalloc.get_traced_memory()[1] < 3 * matrix.nbytes
    finally:
        tracemalloc.stop()
    assert matrix.shape == (10**6, 2)
    assert (matrix == [0.125, -2.5]).all()


@pytest.mark.parametrize(("width", "height"), [(2**12, 2**13 + 2), (2**22 + 2, 1)])
def test_too_many_cells_are_refused(load, width, height):
    with pytest.raises(ValueError, match=r"Too large.*\.npy"):
        load("7," * (width - 1) + "7" + "\n" * height)


@pytest.mark.parametrize("line", ["# note\n", "note\n"])
def test_a_very_long_heading_needs_an_option(load, line):
    with pytest.raises(ValueError, match=r"line 1000\b.*skip_rows=1000 \(for 1 × 2"):
        load(line * 1200 + "1.5,2")


def test_a_byte_order_mark_is_no_part_of_the_first_number(load):
    assert load("1\n2".encode("utf-8-sig"), encoding="cp1252").tolist() == [[1], [2]]


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf_16", "utf-32", "utf-7", "cp037", "mac_roman"])
def test_any_python_codec(load, codec):
    assert load("1\xa0234,5;2".encode(codec), encoding=codec).tolist() == [[1234.5, 2]]


@pytest.mark.parametrize("codec", ["utf-9", "hex"])
def test_an_unknown_encoding_is_a_value_error(load, codec):
    with pytest.raises(ValueError, match="encoding"):
        load("1 2", encoding=codec)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rownames,a,b\n1,0.5,7\n2,1.5,8", LABELLED),
        ("rownames,a,b\n12,0.5,7\n3,1.5,8", LABELLED),
        ("rownames,a,b\n4 Runner,0.5,7\nNA,1.5,8", LABELLED),
        ('"rownames","a","b"\n"1973.5",0.5,7\n"1974",1.5,8', LABELLED),
        ("rownames,1990,1995\ntea,0.5,7\nrice,1.5,8", LABELLED),
        ("rownames,a,1995\n5,0.5,7\n9,1.5,8", LABELLED),
        (",Unnamed: 0,0,1\n0,0,0.5,7\n1,1,1.5,8", LABELLED),
        ("Unnamed: 0.1,Unnamed: 0,a,b\n0,0,0.5,7\n1,1,1.5,8", LABELLED),
        ("Results\n,a\n0,7", [[7]]),
        ("rownames,1990\n5,7", [[7]]),
        ("index,0,1\n0,0.5,7\n1,1.5,8", LABELLED),
        ("index,0,1\n9,0.5,7\n4,1.5,8", LABELLED),
        ("index,a,b\n0,0.5,7\n1,1.5,8", LABELLED),
        ("Unnamed: 0,0,1\n0,0.5,7\n1,1.5,8", LABELLED),
        ("Unnamed: 0\ta\tb\n0\t0.5\t7\n1\t1.5\t8", LABELLED),
    ],
)
def test_named_row_labels(load, text, expected):
    assert load(text).tolist() == expected


@pytest.mark.parametrize(
    "matrix",
    [
        np.eye(2),
        np.eye(5)[::-1],
        np.arange(6).reshape(-1, 1),
        np.arange(12).reshape(3, 4),
        np.arange(1, 13).reshape(-1, 2)[:2],
        np.arange(12).reshape(3, 4).T,
        np.outer(range(1, 7), range(1, 7)),
        toeplitz(range(5)),
        circulant(range(6)),
    ],
)
def test_ordinary_integer_matrices_raise_no_doubt(load, matrix):
    text = "\n".join(",".join(f"{x:g}" for x in row) for row in matrix)
    assert np.array_equal(load(text), matrix)


@pytest.mark.parametrize(
    "top", ["x", "%", "V1", "My values", "# run 3", "#comment", 'Report\n""\nx']
)
def test_plain_words_above_one_column_raise_no_doubt(load, top):
    assert load(f"{top}\n1.5\n# 2\n3\n\n").tolist() == [[1.5], [3]]


def test_a_header_with_a_number_in_it_is_the_only_header(load):
    assert load("a,b,3\n4,5,6\n7,8,9", header=True).tolist() == [[4, 5, 6], [7, 8, 9]]


@pytest.mark.parametrize("text", ["a,b\n4,0.5,7\n9,1.5,8", "V1 V2\ntea 0.5 7\nrice 1.5 8"])
def test_a_header_with_no_corner_costs_no_row(load, text):
    assert load(text, header=True, index=True).tolist() == LABELLED


def test_no_row_is_dropped_under_what_may_be_the_header(load):
    text = "Left right\n7 1.5 2\n3 4.5 6\n"
    with pytest.raises(ValueError, match=r"Line 1.*header=False.*skip_rows=1"):
        load(text, header=True, index=True)
    assert load(text, header=False, index=True).tolist() == [[1.5, 2], [4.5, 6]]
