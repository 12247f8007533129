"""Files that hold one document: plain text, Markdown, HTML, Word and PDF."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path

from qae.errors import QaeError
from qae.text.decoding import open_bytes, open_text
from qae.text.limits import MAX_DOCUMENT, MAX_RECORD, check_archive, extra

_NOT_CONTENT = ("head", "title", "script", "style", "noscript", "template", "nav", "footer", "aside", "svg")
_BLOCKS = ("p", "div", "li", "tr", "td", "th", "blockquote", "pre", "section", "figcaption", "dt", "dd",
           "h1", "h2", "h3", "h4", "h5", "h6")  # fmt: skip


def read_plain(path: Path) -> str:
    with open_text(path) as stream:
        return stream.read(MAX_DOCUMENT + 1)


def read_html(path: Path) -> str:
    from bs4 import BeautifulSoup

    with open_bytes(path) as stream:
        markup = stream.read(MAX_RECORD + 1)
    if len(markup) > MAX_RECORD:
        raise QaeError(f"it is over {MAX_RECORD:,} bytes, the limit for a page")
    soup = BeautifulSoup(markup, "html.parser")
    for element in soup.find_all(_NOT_CONTENT):
        element.extract()
    for element in soup.find_all(_BLOCKS):
        element.insert(0, "\u2029")
        element.append("\u2029")
    for element in soup.find_all("br"):
        element.replace_with(" ")
    return _joined(" ".join(block.split()) for block in soup.get_text().split("\u2029"))


def read_word(path: Path) -> str:
    check_archive(path)
    blocks = extra("docx", "office").Document(str(path)).iter_inner_content()
    return _joined(
        part.text
        for block in blocks
        for part in ([cell for row in block.rows for cell in row.cells] if hasattr(block, "rows") else [block])
    )


def read_pdf(path: Path) -> str:
    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pages, size = [], 0
    for page in extra("pypdf", "pdf").PdfReader(path).pages:
        pages.append(page.extract_text().strip())
        if (size := size + len(pages[-1])) > MAX_DOCUMENT:
            break
    if not size:
        raise QaeError("it has no text layer. Run OCR on it first")
    return "\n".join(pages)


def _joined(paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(str.strip, paragraphs))


READERS: dict[str, Callable[[Path], str]] = {
    ".txt": read_plain,
    ".text": read_plain,
    ".md": read_plain,
    ".markdown": read_plain,
    ".html": read_html,
    ".htm": read_html,
    ".docx": read_word,
    ".pdf": read_pdf,
}
