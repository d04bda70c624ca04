"""Turns a model's Markdown into plain text, which every channel shows as it is."""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# "#144*1*2#" is how one pays by mobile money, and "2*3*4" is a size.
_STARRED_FIGURES = re.compile(r"(?:#|(?<!\*)\*)\d[\d*#]*#|\d(?:\*\d+)+")
_JOINED_BY = {"root": "\n\n", "tr": " : ", "inline": ""}


def plain_text(markdown: str) -> str:
    kept = _STARRED_FIGURES.sub(lambda code: code[0].replace("*", "&#42;"), markdown)
    text = _text(SyntaxTreeNode(_MARKDOWN.parse(kept))).replace("&#42;", "*")
    return re.sub(r" {2,}", " ", re.sub(r"\n{3,}", "\n\n", text)).strip()


def _text(node: SyntaxTreeNode) -> str:
    if node.type in {"softbreak", "hardbreak"}:
        return "\n"
    if node.type == "s":  # with its line gone, a struck-out price would seem to hold
        return ""
    if not node.children:
        return node.content.rstrip("\n") if node.token else ""
    joint = _JOINED_BY.get(node.type, "\n" if node.is_root or node.block else "")
    inside = joint.join(map(_text, node.children))
    if node.type == "list_item":
        return f"{node.info}. {inside}" if node.info else f"- {inside}"
    link = str(node.attrs.get("href", "")) if node.type == "link" else ""
    return f"{inside} ({link})" if link and not link.endswith(inside) else inside
