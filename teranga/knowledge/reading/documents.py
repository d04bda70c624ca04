"""Word documents and web pages as Markdown, less what their reader would not see."""

import io
import re
from copy import copy

from bs4 import BeautifulSoup

from teranga.knowledge.reading.decoding import UnreadableError, decode

_UNSEEN = "head, script, style, noscript, template, nav, svg, img, form, del, s, strike, [hidden]"
_UNSEEN_STYLE = re.compile(r"display: *none|visibility: *hidden|line-through", re.IGNORECASE)


def from_word(data: bytes) -> str:
    import mammoth

    try:
        html = mammoth.convert_to_html(io.BytesIO(data), convert_image=lambda _: []).value
    except MemoryError:
        raise
    except Exception:  # noqa: BLE001 - it fails on a damaged file in many ways
        raise UnreadableError("damaged", kind="Word") from None
    return _as_markdown(html)


def from_html(data: bytes) -> str:
    return _as_markdown(decode(data))


def plain_text(cell: str) -> str:
    """A cell's words, without the markup that shop platforms export."""
    if re.search(r"<\w[^>]*>|&#?\w+;", cell):
        spaced = re.sub(r"(?i)</(p|li|div|h\d)>|<br", r" \g<0>", cell)
        cell = _seen(spaced).get_text().replace("\\n", " ")
    return " ".join(cell.split())


def _seen(html: str) -> BeautifulSoup:
    page = BeautifulSoup(html, "lxml")
    for unseen in [*page.select(_UNSEEN), *page.find_all(style=_UNSEEN_STYLE)]:
        unseen.extract()
    return page


def _as_markdown(html: str) -> str:
    from markdownify import MarkdownConverter

    page = _seen(html)
    for row in page.find_all("tr"):  # Markdown has no merged cells
        below = row.find_next_sibling("tr")
        for place, cell in enumerate(row.find_all(["td", "th"], recursive=False)):
            span = str(cell.get("rowspan", ""))
            if below and span.isdecimal() and int(span) > 1:
                twin, others = copy(cell), below.find_all(["td", "th"], recursive=False)
                twin["rowspan"] = str(int(span) - 1)
                below.insert(below.index(others[place]) if others[place:] else len(below), twin)
    converter = MarkdownConverter(heading_style="ATX", table_infer_header=True)
    return str(converter.convert_soup(page)).replace("\xa0", " ")
