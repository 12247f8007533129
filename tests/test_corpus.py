import csv
import gzip
import io
import json
from pathlib import Path

import pytest

from conftest import read_lines, write_lines
from qae.curation.search import Search
from qae.text.corpus import Corpus
from qae.text.indexing import update_index
from qae.text.limits import MAX_RECORD
from qae.text.tables import Columns
from qae.text.tokens import one_line

ROWS = [
    {"id": "a", "date": "2024-03-05", "text": "Police arrested Zoë; she said, “no”. A café was bombed."},
    {"id": "b", "date": "2024-03-06", "text": "Crowds protested in São Paulo."},
]
PROSE = "Police arrested Zoë near the café on Tuesday, and crowds protested in the square until late at night."


def read(path, **columns):
    notes, corpus = [], Corpus(Path(path), Columns(**columns))
    return [document for document, _, _ in corpus.documents(corpus.files(notes.append), notes.append)], " ".join(notes)


def as_csv(delimiter=",", header=str):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows([[*map(header, ROWS[0])], *(row.values() for row in ROWS)])
    return stream.getvalue()


def spreadsheet():
    import openpyxl

    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in (["March export"], [], list(ROWS[0]), *(list(row.values()) for row in ROWS)):
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


def parquet():
    import pyarrow.parquet

    stream = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), stream)
    return stream.getvalue()


TABLES = {
    "plain.csv": lambda: as_csv().encode(),
    "bom.csv": lambda: as_csv().encode("utf-8-sig"),
    "utf16.csv": lambda: as_csv("\t").encode("utf-16"),
    "windows.csv": lambda: as_csv(";").encode("cp1252"),
    "titled.csv": lambda: ("March export\n\n" + as_csv(";", str.upper) + ";;\n").encode(),
    "packed.csv.gz": lambda: gzip.compress(as_csv().encode()),
    "lines.jsonl": lambda: "\r\n\r\n".join(map(json.dumps, ROWS)).encode(),
    "array.json": lambda: json.dumps(ROWS, indent=1).encode(),
    "wrapped.json": lambda: json.dumps({"articles": ROWS}).encode(),
    "book.xlsx": spreadsheet,
    "table.parquet": parquet,
}


@pytest.mark.parametrize("name", TABLES)
def test_every_form_of_a_table_gives_the_same_documents(name):
    Path(name).write_bytes(TABLES[name]())
    documents, notes = read(name)
    assert [{"id": d.id, "date": d.date, "text": d.text} for d in documents] == ROWS
    assert not notes


def word():
    import docx

    document, stream = docx.Document(), io.BytesIO()
    document.add_paragraph(PROSE)
    document.save(stream)
    return stream.getvalue()


def pdf(text=PROSE):
    import pypdf
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def names(**entries):
        values = {k: NameObject(f"/{v}") if isinstance(v, str) else v for k, v in entries.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer, content, stream = pypdf.PdfWriter(), DecodedStreamObject(), io.BytesIO()
    page = writer.add_blank_page(900, 200)
    font = names(Type="Font", Subtype="Type1", BaseFont="Helvetica", Encoding="WinAnsiEncoding")
    page[NameObject("/Resources")] = names(Font=names(F=font))
    content.set_data(f"BT /F 9 Tf 10 100 Td ({text}) Tj ET".encode("cp1252"))
    page.replace_contents(content)
    writer.write(stream)
    return stream.getvalue()


PAGES = {
    "wrapped.txt": lambda: PROSE.replace("on Tuesday", "on\r\nTuesday").encode("cp1252"),
    "page.html": lambda: f"<title>x</title><script>a()</script><p>{PROSE.replace('ë', '&euml;')}".encode(),
    "letter.docx": word,
    "print.pdf": pdf,
}


@pytest.mark.parametrize("name", PAGES)
def test_every_form_of_a_page_gives_the_same_sentence(name):
    Path(name).write_bytes(PAGES[name]())
    assert [one_line(document.text) for document in read(name)[0]] == [PROSE]


def test_each_odd_file_is_named_and_the_rest_goes_on():
    folder = write_lines("c/good.jsonl", [*ROWS, ROWS[0], {"id": "e", "text": " "}]).parent
    (folder / ".hidden.txt").write_text(PROSE)
    (folder / "photo.png").write_bytes(b"\x89PNG")
    (folder / "binary.txt").write_bytes(bytes(range(256)) * 9)
    (folder / "broken.docx").write_bytes(b"PK nothing")
    (folder / "scan.pdf").write_bytes(pdf(""))
    (folder / "line.jsonl").write_text("x" * (MAX_RECORD + 1))
    (folder / "bomb.jsonl.gz").write_bytes(gzip.compress(b"\n" * 3 * MAX_RECORD))
    (folder / "russian.txt").write_text("Полиция задержала двоих человек на площади во вторник вечером.")
    (folder / "loop").symlink_to(folder.resolve())
    documents, notes = read(folder)
    assert [document.id for document in documents] == ["a", "b", "a#2", "russian.txt"]
    expected = (
        "hidden|photo.png|binary.txt|broken.docx|no text layer|a line of over|times its size|not English|linked|empty"
    )
    assert [cause for cause in expected.split("|") if cause not in notes] == []


def test_columns_can_be_named_and_the_others_are_metadata():
    Path("c.csv").write_text("key,blurb,desk\nk1,Police arrested him.,city\n")
    assert "--text-column" in read("c.csv")[1]
    (document,), _ = read("c.csv", text="Blurb", id="key")
    assert (document.id, document.metadata) == ("k1", {"desk": "city"})


def test_the_index_reads_only_what_changed(corpus):
    first = update_index(Corpus(corpus))
    assert (first.documents, update_index(Corpus(corpus)).changed_files) == (36, 0)
    (corpus / "new.txt").write_text("Zebras stampeded.")
    second = update_index(Corpus(corpus))
    assert (second.changed_files, Search(second.index).count("stampede")) == (1, 1)
    (corpus / "new.txt").unlink()
    assert Search(update_index(Corpus(corpus)).index).count("stampede") == 0


@pytest.mark.parametrize("query", ['"', "a OR b", "NEAR(a b)", "*", "col:x", "-"])
def test_a_query_is_never_search_syntax(corpus, query):
    assert Search(update_index(Corpus(corpus)).index).snippets(query, 3) == []


def test_offsets_hold_after_emoji_accents_and_crlf(qae, bench):
    text = "😀 Zoe\u0308 left.\r\n\r\nThe café 🎉 closed.\r\nPolice arrested him."
    Path("a.txt").write_bytes(text.encode())
    qae("extract", "a.txt", "--method", "keywords", "--no-arguments")
    (row,) = read_lines("events.jsonl")
    assert text[row["trigger"]["start"] : row["trigger"]["end"]] == "arrested"
    assert text[row["sentence_start"] :].startswith(row["sentence"])


def test_one_bad_byte_or_quote_costs_at_most_its_row():
    Path("c.csv").write_text('id,text\na,He left.\nb,"Stop" he said\nc,She came.\n')
    documents, notes = read("c.csv")
    assert [document.id for document in documents] == ["a", "c"] and "quotation mark in lines 3 to 3" in notes
    Path("c.jsonl").write_bytes('{"text": "Zoë left"}\n'.encode() * 9000 + b'{"text": "caf\xe9"}\n{"text": "end"}\n')
    documents, notes = read("c.jsonl")
    assert len(documents) == 9002 and "row 9001" in notes


def test_a_table_that_would_be_misread_is_refused():
    Path("c.csv").write_text("kind,narrative\nArticle,Police arrested him.\nBrief,He left.\n")
    Path("c.json").write_text('{"id": {"0": "a"}, "text": {"0": "Police arrested him."}}')
    assert "--text-column" in read("c.csv")[1] and 'orient="records"' in read("c.json")[1]
