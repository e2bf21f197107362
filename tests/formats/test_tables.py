import csv
import io

from hypothesis import given
from hypothesis import strategies as st
from lxml import html
from markdown_it import MarkdownIt

from clir.formats.tables import to_csv, to_latex, to_markdown, to_text


def test_csv_holds_no_formula_but_numbers_stay_numbers():
    cells = ["=1+1", " @SUM(A1)", "-2+3", "\t+cmd", "-0.25", "+3%", 'a,"b"', None]
    _, row = csv.reader(io.StringIO(to_csv(range(8), [cells])))
    assert row == ["'=1+1", "'@SUM(A1)", "'-2+3", "'+cmd", "-0.25", "+3%", 'a,"b"', ""]


@given(st.lists(st.sampled_from([*"ab_*`|\\[]()<>&;#!~$", "<b>", "&amp;", "http://a"]), min_size=1))
def test_markdown_renders_as_the_text(pieces):
    text = "".join(pieces)
    rendered = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(to_markdown(["h", "i"], [[text, "x"]]))
    )
    cells = html.fromstring(rendered).findall(".//td")
    assert [(cell.text, len(cell)) for cell in cells] == [(text, 0), ("x", 0)]


def test_latex_holds_no_command():
    table = to_latex(["run", "P@10"], [[r"[a]_b & 5% \input{x}", 0.25]])
    assert table.startswith(r"\begin{tabular}{lr}")
    assert r"{[}a]\_b \& 5\% \textbackslash{}input\{x\} & 0.25 \\" in table


def test_terminal_table_aligns_numbers_and_drops_control_characters():
    assert (
        to_text(["run", "n"], [["a\x1b\nb", 5], ["long", 10]]) == "run    n\na b    5\nlong  10\n"
    )
