"""Markdown and plain text: its price lists, and a passage for each short section."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from teranga.domain.catalogue import Variant
from teranga.domain.money import PRICED
from teranga.domain.text import fold
from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import lists, tables
from teranga.knowledge.reading.decoding import UnreadableError
from teranga.knowledge.reading.findings import Finding, Source
from teranga.knowledge.reading.grids import Grid, Row
from teranga.knowledge.reading.sheet import categories_in

# About a phone's screen. A paragraph or a list is cut only past twice this.
PASSAGE_LENGTH = 450

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
# In plain text, a star is a star: "#144*1*2#" is how one pays by mobile money.
_PLAIN = MarkdownIt("zero").enable(["table", "list", "heading", "lheading", "hr", "newline"])
_IN_CAPITALS, _GUESSED = 7, 8
# Emoji and WhatsApp's stars, around a title.
_DECORATION = re.compile(r"^[^\w(«\"]+|[^\w)»\"?]+$|\*")
# A title in WhatsApp's bold. After an emoji or in brackets, a remark may follow it.
_BOLD = re.compile(r"[^\w*]*\*([^*:]{2,60})\*(?: *[^\w\s:=,.'’-]+ *([^\d:]*|\w.*\)))?\W*")
_LABEL = re.compile(r"([^\W\d][^\d:.\n]{2,40}?) ?: \S.{25}")
_STRUCK = re.compile(r"(?is)<(del|s|strike)>.{0,2000}?</\1> ?")
_QUESTION_LABEL = re.compile(r"^(q|question|r|réponse|a|answer)\s*\d*\s*:\s*", re.IGNORECASE)


@dataclass(frozen=True)
class _Heading:
    text: str
    # Markdown's, or else one of those below: a guessed title in capitals stands above the others.
    level: int = _GUESSED

    @property
    def guessed(self) -> bool:
        return self.level >= _IN_CAPITALS


def read(source: Source, text: str, *, plain: bool) -> Iterator[Finding]:
    above: list[_Heading] = []
    stray, found = [], list[Finding]()
    text = text if plain else _STRUCK.sub("", text)
    tree = SyntaxTreeNode((_PLAIN if plain else _MARKDOWN).parse(text))
    blocks = [block for node in tree.children for block in _blocks(node, plain=plain)]
    for block, following in pairwise([*blocks, _Heading("")]):
        if isinstance(block, _Heading) and block.guessed and isinstance(following, _Heading):
            stray.append(Passage(source.name, block.text))  # with nothing under it, it was no title
    for is_text, run in groupby(blocks, key=lambda block: isinstance(block, str)):
        if is_text:
            found += _section(source, [str(block) for block in run], [h.text for h in above])
            continue
        for block in run:
            if isinstance(block, _Heading):
                above = [*(other for other in above if other.level < block.level), block]
            elif isinstance(block, list):
                found += _table(source, block, above[-1].text if above else "")
    yield from found
    shelves = {name for each in found if isinstance(each, Variant) for name in each.categories}
    if len(stray) < len(blocks) or len(stray) > 1:
        yield from (title for title in stray if shelves.isdisjoint(categories_in([title.text])))


def _section(source: Source, paragraphs: list[str], titles: list[str]) -> Iterator[Finding]:
    heading = "".join(titles[-1:])
    lines = [line for paragraph in paragraphs for line in paragraph.split("\n")]
    listed, rest = lists.read(source, lines, titles)
    yield from listed
    left = set(rest)
    kept = ("\n".join(x for x in paragraph.split("\n") if x in left) for paragraph in paragraphs)
    paragraphs = [paragraph for paragraph in kept if paragraph]
    labels = [_LABEL.match(paragraph) for paragraph in paragraphs]
    # "Horaires : …", "Paiement : …": each such paragraph is a topic of its own.
    topics = (
        {label.string: label[1] for label in labels if label} if sum(map(bool, labels)) > 1 else {}
    )
    for part in _packed([paragraph for paragraph in paragraphs if paragraph not in topics]):
        yield Passage(source.name, part, heading=heading)
    for paragraph, topic in topics.items():
        yield from (Passage(source.name, part, heading=topic) for part in _packed([paragraph]))


def _table(source: Source, grid: Grid, heading: str) -> list[Finding]:
    try:
        return list(tables.read(source, grid, heading))
    except UnreadableError:
        # Inside a document, aligned lines with no header are a list: opening hours, say.
        listed, rest = lists.read(source, [" : ".join(row.filled) for row in grid], [heading])
        return [*listed, *(Passage(source.name, line, heading=heading) for line in rest)]


def _blocks(node: SyntaxTreeNode, *, plain: bool) -> Iterator[_Heading | Grid | str]:
    if node.type == "heading":
        yield _Heading(_text(node), int(node.tag[1]))
    elif node.type == "table":
        rows = [row for part in node.children for row in part.children]
        grid = [Row(0, [_text(cell) for cell in row.children]) for row in rows]
        yield [row for row in grid if row.filled]
    elif node.type in {"bullet_list", "ordered_list"}:
        yield "\n".join(f"- {_text(item)}" for item in node.children)
    elif text := _text(node):
        bold = {
            child.type for child in node.walk() if child.parent in node.children and _text(child)
        }
        lines: list[str] = []
        for line in (_QUESTION_LABEL.sub("", line.strip()) for line in text.split("\n")):
            first = not lines
            if (bold == {"strong"} and _is_short(text)) or _is_title(line, alone=plain and first):
                yield from ["\n".join(lines)] if lines else []
                title = _DECORATION.sub("", line).strip("_ ")
                if (marked := _BOLD.fullmatch(line)) and (aside := (marked[2] or "").strip("() ")):
                    title = f"{marked[1]} ({aside})"
                is_loud = title.partition("(")[0].isupper()
                yield _Heading(title, _IN_CAPITALS if is_loud else _GUESSED)
                lines = []
            else:
                lines.append(line)
        yield from ["\n".join(lines)] if lines else []


def _is_short(line: str) -> bool:
    return len(line.split()) <= 7 and not line.endswith((".", "!", ","))


def _is_title(line: str, *, alone: bool) -> bool:
    """Typed with no markup, a title is a question, or a few words with no figure in them."""
    if line.endswith("?"):
        return len(line) < 120 and ". " not in line
    if _BOLD.fullmatch(line):
        return not PRICED.search(fold(line))
    words = _DECORATION.sub("", re.sub(r"\(.*\)\W*$", "", line))
    bare = _is_short(words) and line[-1:] not in ".!," and not re.search(r"\d|: ?\S", words)
    return bare and bool(words) and (words.isupper() or (alone and len(words.split()) <= 4))


def _text(node: SyntaxTreeNode) -> str:
    def walk(node: SyntaxTreeNode) -> str:
        if node.type in {"softbreak", "hardbreak"}:
            return "\n"
        if node.type == "s":
            return ""
        if node.type.startswith("html") or node.type == "image":
            return re.sub(r"(?s)<!--.*?-->|<[^>]*>", " ", node.content)
        if not node.children:
            return node.content if node.token else ""
        inside = ("\n" if node.type.endswith(("list", "item", "quote")) else "").join(
            map(walk, node.children)
        )
        link = str(node.attrs.get("href", "")) if node.type == "link" else ""
        return f"{inside} ({link})" if link and not link.endswith(inside) else inside

    return re.sub(" {2,}", " ", walk(node)).strip()


def _bounded(sentence: str) -> list[str]:
    """A sentence with no end is cut at its lines, and then at its spaces."""
    if len(sentence) <= 2 * PASSAGE_LENGTH:
        return [sentence]
    lines = sentence.split("\n")
    return [piece for line in lines for piece in textwrap.wrap(line, 2 * PASSAGE_LENGTH)]


def _packed(paragraphs: list[str]) -> Iterator[str]:
    part = ""
    for paragraph in paragraphs:
        pieces = [paragraph]
        if len(paragraph) > 2 * PASSAGE_LENGTH:
            pieces = [
                piece
                for sentence in re.split(r"(?<=[.!?])\s+|\n(?=- )", paragraph)
                for piece in _bounded(sentence)
            ]
        for piece in pieces:
            introduces = part.endswith(":") and len(part) < 2 * PASSAGE_LENGTH
            if part and len(part) + len(piece) > PASSAGE_LENGTH and not introduces:
                yield part
                part = ""
            part = f"{part}\n{piece}".lstrip()
    if part:
        yield part
