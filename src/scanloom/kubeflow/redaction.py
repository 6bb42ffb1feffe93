"""A message as all users of KFP may see it: with pseudonyms, and without any other word that came from the data.

Names that the run knows become pseudonyms. But a message may also quote a cell, a header or a stray file. So of the
remaining words, only those stay that scanloom's own messages contain, and small numbers.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

HIDDEN = "[hidden]"
WORD = re.compile(r"\w+(?:[-.'^/\\:@]+\w+)*")
SMALL_NUMBER = re.compile(r"\d{1,4}(\.\d{1,6})?(x\d{1,4}(\.\d{1,6})?)*")
NUMBERED_PEOPLE = re.compile(r"\b((?:[Pp]atient|[Cc]ase)s?(?: named)? '?|such as )\d+(?:(?:, | and )\d+)*\b")


def redact(message: str, *, pseudonyms: Mapping[str, str], public: Iterable[str], hides_words: bool = True) -> str:
    """`pseudonyms` are by name or path. `public` are texts that KFP shows anyway, such as the form's fields.

    A server's message has words of its own and quotes only paths, so it needs no `hides_words`.
    """
    public = [text for text in public if text]
    # A case may be called 2, or "a". A pseudonym in place of a count would garble the message, and give the name away.
    ambiguous = {
        name for name in pseudonyms if SMALL_NUMBER.fullmatch(name) or (name.islower() and name in _own_words())
    }
    known = {text: text for text in public} | {name: pseudonyms[name] for name in pseudonyms.keys() - ambiguous}
    found = sorted((text for text in known if text and text in message), key=len, reverse=True)
    # What follows a known folder's name is a path within it.
    pattern = rf"(?<![\w/])({'|'.join(map(re.escape, found)) or '(?!)'})(/[^\s:,;)]*[^\s:,;).]|(?![-.]?\w))"
    allowed = _own_words() | {word for text in public for word in WORD.findall(text)}

    def hide(match: re.Match) -> str:
        word = match[0]
        if word in ambiguous and not _reads_as_prose(match):
            return HIDDEN
        is_path = "/" in word or "\\" in word
        is_safe = word in allowed or SMALL_NUMBER.fullmatch(word) or not (hides_words or is_path)
        return word if is_safe else HIDDEN

    parts = re.split(pattern, message)  # text, a known name, its inner path, text, ...
    parts[0::3] = [WORD.sub(hide, NUMBERED_PEOPLE.sub(rf"\1{HIDDEN}", text)) for text in parts[0::3]]
    parts[1::3] = [known[name] for name in parts[1::3]]
    parts[2::3] = [f"/{HIDDEN}" if path else "" for path in parts[2::3]]
    return re.sub(rf"{re.escape(HIDDEN)}( {re.escape(HIDDEN)})+", HIDDEN, "".join(parts))


def _reads_as_prose(word: re.Match) -> bool:
    """As in "it holds 2 series" and "row 2", but not in "2 has no mask" or "cases: 2, 7"."""
    before, after = word.string[: word.start()], word.string[word.end() :]
    is_attribute = re.match(r" (?!(has|is|was|and|would)\b)[a-z]", after)
    return bool(is_attribute or re.search(r"\b(x|row|column|slice|label|the) $", before, re.IGNORECASE))


@cache
def _own_words() -> frozenset[str]:
    """Each word of each text in the package's source."""
    words = {"hidden"}
    for file in Path(__file__).parents[1].rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                words.update(WORD.findall(node.value))
    return frozenset(words)
