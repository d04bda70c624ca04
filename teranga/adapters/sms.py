"""Keeps an SMS cheap: one character outside GSM-7 more than doubles the parts billed."""

import re
import unicodedata

from teranga.adapters.splitting import split

_SINGLE = frozenset(
    "@£$¥èéùìòÇ\nØø\rÅåΔ_ΦΓΛΩΠΨΣΘΞÆæßÉ !\"#¤%&'()*+,-./0123456789:;<=>?"
    "¡ABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÑÜ§¿abcdefghijklmnopqrstuvwxyzäöñüà"
)
_DOUBLE = frozenset("€[]{}\\^~|\f")
_GSM = _SINGLE | _DOUBLE
_LOOK_ALIKES = {
    character: plain
    for characters, plain in {
        "\u2018\u2019\u201a\u2039\u203a\u2032\u02bc\u00b4`": "'",
        "“”„«»\u2033": '"',
        "\u2010\u2011\u2012\u2013\u2014\u2015\u2212•·": "-",
        "\u2028\u2029": "\n",
        "\t": " ",
        "\u00d7": "x",
        "°": "o",
        "œ": "oe",
        "Œ": "OE",
        "→": "->",
        # With a space, or one and a half would read as eleven halves.
        "¼": " 1/4",
        "½": " 1/2",
        "¾": " 3/4",
    }.items()
    for character in characters
}
# Loose accents, and the marks that turn a digit or a symbol into an emoji.
_MARKS = re.compile("[\u0300-\u036f\ufe00-\ufe0f\u20e3]")
# A space beside a figure, or before a currency's last word, may be inside a price.
_SPACE = r" (?!\d|CFA)"
# Best first: a line or a sentence (but not the "2." that opens a menu's line), then a word.
_CUTS = [
    re.compile(rf"\n|(?<=[.!?])(?<!^\d\.)(?<!^\d\d\.){_SPACE}", re.MULTILINE),
    re.compile(rf"(?<!\d){_SPACE}"),
]
_MORE = " (...)"
# How a phone words a reaction, in English or French, before it quotes the message.
_REACTION = re.compile(
    r"(?is)\W*(?:liked|loved|disliked|laughed at|emphasi[sz]ed|questioned|(?:reacted )?\W+to"
    r"|removed an? .{1,24} from|a (?:aimé|adoré|ri de|souligné|réagi (?:avec|par) \W+à)"
    r"|a (?:ajouté|attribué|supprimé|retiré) (?:une?|des|la mention) .{1,32} (?:à|de)|[^\w\s]+\s*à)"
    r"\s(?:“[^”]+”|\"[^\"]+\"|«[^»]+»)\W*"
)


def is_reaction(text: str) -> bool:
    return len(text) < 2000 and bool(_REACTION.fullmatch(text))


def sms_texts(text: str, max_length: int, max_parts: int | None) -> list[str]:
    """The texts to send for a reply. With no `max_parts`, nothing is left out."""
    # A reply made of emoji alone goes as it is: no provider takes an empty one.
    text = to_gsm(text) or text
    return split(capped(text, max_parts) if max_parts else text, max_length)


def to_gsm(text: str) -> str:
    """Letters with no look-alike, such as Arabic or ŋ, are kept: meaning comes before cost."""
    text = re.sub(r"(?<=«)\s|\s(?=»)", "", unicodedata.normalize("NFC", text))
    text = re.sub(" +", " ", "".join(map(_plain, text)))
    return re.sub(" ?\n ?", "\n", text).strip()


def billed_parts(text: str) -> int:
    if _GSM.issuperset(text):
        alone, each, sizes = 160, 153, [1 + (character in _DOUBLE) for character in text]
    else:
        alone, each, sizes = 70, 67, [1 + (character > "\uffff") for character in text]
    if sum(sizes) <= alone:
        return 1
    parts, used = 1, 0
    for size in sizes:
        # A character that counts double cannot straddle two parts.
        parts, used = (parts + 1, size) if used + size > each else (parts, used + size)
    return parts


def capped(text: str, max_parts: int) -> str:
    """Shorten, sparing the last paragraph: it may promise a person or explain a menu."""
    if billed_parts(text) <= max_parts:
        return text
    body, _, last = text.rpartition("\n\n")
    if body and billed_parts(last) <= max_parts:
        return _shortened(body, f"{_MORE}\n\n{last}", max_parts) or last
    # The last resort is for a text with no space to cut at.
    return _shortened(text, _MORE, max_parts) or text[: 33 * max_parts]


def _shortened(text: str, ending: str, max_parts: int) -> str | None:
    for pattern in _CUTS:
        cuts = [match.start() for match in pattern.finditer(text) if match.start()]
        for cut in reversed([cut for cut in cuts if cut < 160 * max_parts]):
            if billed_parts(shorter := text[:cut].rstrip() + ending) <= max_parts:
                return shorter
    return None


def _plain(character: str) -> str:
    if character in _GSM:
        return character
    if character in _LOOK_ALIKES:
        return _LOOK_ALIKES[character]
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", character))
    if _GSM.issuperset(bare):
        return bare
    return "" if unicodedata.category(character) in {"So", "Sk", "Cf", "Cc"} else character
