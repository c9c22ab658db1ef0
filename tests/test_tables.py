import csv
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpusmith.errors import CorpusError
from corpusmith.files.tables import Form, read_table

FORM = Form(
    {"id": ["id"], "text": ["text"]}, lambda cells: len(cells) > 1 and any(map(str.isdigit, cells))
)


def cells(text):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table.txt")).write_bytes(text.encode())
        table = read_table(path, FORM)
    return [(table.cell(row, "id"), table.cell(row, "text")) for row in table.rows]


@given(
    st.lists(st.text('ab ,;\t"\n#').map(lambda text: f"a{text}a"), min_size=1, max_size=4),
    st.sampled_from("\t,;"),
    st.permutations(["ID", "Text", "note"]),
)
def test_what_a_spreadsheet_writes_comes_back(texts, separator, columns):
    writer = csv.DictWriter(file := io.StringIO(), columns, delimiter=separator)
    writer.writeheader()
    writer.writerows({"ID": n, "Text": text, "note": "x"} for n, text in enumerate(texts))
    assert cells(f"\ufeffMy table\r\n\r\n{file.getvalue()}") == [
        (str(n), text) for n, text in enumerate(texts)
    ]


def test_quotation_marks_that_were_typed_stay_and_swallow_no_row():
    rows = ['"Yes," she said.', '"Never closed', "Plain", 'Closed later"']
    assert cells("id\ttext\n" + "".join(f"{n}\t{row}\n" for n, row in enumerate(rows))) == [
        (str(n), row) for n, row in enumerate(rows)
    ]


def test_an_unquoted_comma_is_text_in_the_last_column_and_an_error_elsewhere():
    assert cells("id,text\n1,Yes, indeed\n") == [("1", "Yes, indeed")]
    with pytest.raises(CorpusError, match="line 2: more cells"):
        cells("id,text,note\n1,Yes, indeed,x\n")
