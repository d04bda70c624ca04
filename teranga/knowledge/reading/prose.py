"""Markdown and plain text: a passage for each short section, or part of a long one."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from teranga.knowledge.passages import Passage
from teranga.knowledge.reading import tables
from teranga.knowledge.reading.decoding import UnreadableError
from teranga.knowledge.reading.grids import Grid, Row

# About a phone's screen. A paragraph or a list is cut only past twice this.
PASSAGE_LENGTH = 450

_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("code")
# In plain text, a star is a star: "#144*1*2#" is how one pays by mobile money.
_PLAIN = MarkdownIt("zero").enable(["table", "list", "heading", "lheading", "hr", "newline"])
_QUESTION_LABEL = re.compile(r"^(q|question|r|réponse|a|answer)\s*\d*\s*:\s*", re.IGNORECASE)


@dataclass(frozen=True)
class _Heading:
    text: str
    guessed: bool = False


def passages(source: str, text: str, *, plain: bool) -> Iterator[Passage]:
    heading, stray = "", []
    tree = SyntaxTreeNode((_PLAIN if plain else _MARKDOWN).parse(text))
    blocks = [block for node in tree.children for block in _blocks(node, plain=plain)]
    for block, following in pairwise([*blocks, _Heading("")]):
        if isinstance(block, _Heading) and block.guessed and isinstance(following, _Heading):
            stray.append(Passage(source, block.text))  # with nothing under it, it was no title
    for is_text, run in groupby(blocks, key=lambda block: isinstance(block, str)):
        if is_text:
            for part in _packed([str(block) for block in run]):
                yield Passage(source, part, heading=heading)
            continue
        for block in run:
            if isinstance(block, _Heading):
                heading = block.text
            elif isinstance(block, list):
                yield from _table(source, block, heading)
    if len(stray) < len(blocks) or len(stray) > 1:
        yield from stray


def _table(source: str, grid: Grid, heading: str) -> list[Passage]:
    try:
        return list(tables.passages(source, grid, heading))
    except UnreadableError:
        # Inside a document, aligned lines with no header are a list: opening hours, say.
        lines = (" : ".join(row.filled) for row in grid)
        return [Passage(source, line, heading=heading) for line in lines]


def _blocks(node: SyntaxTreeNode, *, plain: bool) -> Iterator[_Heading | Grid | str]:
    if node.type == "heading":
        yield _Heading(_text(node))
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
                yield _Heading(line.rstrip(" :"), guessed=True)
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
    bare = _is_short(line) and not re.search(r"\d|: ?\S", line)
    return bare and (line.isupper() or (alone and len(line.split()) <= 4))


def _text(node: SyntaxTreeNode) -> str:
    def walk(node: SyntaxTreeNode) -> str:
        if node.type in {"softbreak", "hardbreak"}:
            return "\n"
        if node.type.startswith("html") or node.type == "image":
            return re.sub(r"(?s)<!--.*?-->|<[^>]*>", " ", node.content)
        if not node.children:
            return node.content if node.token else ""
        inside = ("\n" if node.type.endswith(("list", "item", "quote")) else "").join(
            map(walk, node.children)
        )
        link = str(node.attrs.get("href", "")) if node.type == "link" else ""
        return f"{inside} ({link})" if link and not link.endswith(inside) else inside

    return walk(node).strip()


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
