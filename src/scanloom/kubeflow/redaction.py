"""Redacts a message for all users of KFP. Names become pseudonyms, and other words from the data are hidden.

Names that the run knows become pseudonyms. But a message may also quote a cell, a header or a stray file. So any
other word is kept only if scanloom's own messages contain it. A number stays only where it is clearly a count
or a measurement, since many patients' ids are numbers.
"""

import ast
import errno
import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path

from scanloom.data.splitting.path_groups import EACH_SCAN_A_PATIENT, is_offered_pattern

HIDDEN = "[hidden]"
WORD = r"\w+(?:[-.'^/\\:@%]+\w+)*"
# Words from libraries' error messages. `_own_words` collects the strings in the source, so these words are kept.
LIBRARY_WORDS = (
    "Errno Failed Cannot Could work connect endpoint URL specified exist timeout Read request signature calculated "
    "upload match provided Access Denied Key Id records Compressed ended marker reached identify gzip"
)
LAYOUT_NAMES = (
    "images",
    "labels",
    "masks",
    "imagesTr",
    "labelsTr",
    "imagesTs",
    "labelsTs",
    "cases.csv",
    "dataset.json",
)
MEASUREMENT = re.compile(r"\d{1,4}\.\d{1,6}|\d{1,4}(x\d{1,4})+")
BEFORE_A_COUNT = re.compile(
    r"\b(x|row|column|slice|label|value|version|Errno|limit is|limit of|there are|least|most|over|than) $", re.I
)
AFTER_A_COUNT = re.compile(
    r"%| (x|mm|[MG]iB|GPU|of them?|more|other|test|series|boundary|segmentation|"
    r"(file|case|patient|row|column|slice|label|value|voxel|channel|input|B-scan|fold|image|volume|group|frame)s?)\b"
)


def redact(message: str, *, pseudonyms: Mapping[str, str], public: Iterable[str]) -> str:
    """Replace known names with pseudonyms, and hide the other words that may come from the data.

    `pseudonyms` maps real names and paths to pseudonyms. `public` lists texts that KFP shows anyway, such as the form's
    fields.
    """
    public = [text for text in public if text]
    own_words, own_pairs = _own_words()
    allowed = own_words | {word for text in public for word in re.findall(WORD, text)}
    # A case may be called 2 or "a". Replacing such a name everywhere would garble the message and reveal the name.
    ambiguous = {name for name in pseudonyms if name.isdecimal() or (name.islower() and name in own_words)}
    known = {text: text for text in public if not text.isdecimal()}
    known |= {name: pseudonyms[name] for name in pseudonyms.keys() - ambiguous}
    found = sorted((text for text in known if text in message), key=len, reverse=True)
    names = "|".join(map(re.escape, found)) or "(?!)"
    pattern = "|".join(
        [
            r"(?P<s3_code>An error occurred \(\w+\) when calling the \w+ operation)",
            r"(?P<server>https?://[^/\s\"']+)[^\s\"']*",
            rf"(?<![\w/])(?P<name>{names})(?:(?P<inner_path>/[^\s:,;)]*[^\s:,;).])|(?![-.]?\w))",
            rf"(?<!\w)'(?!(?:{names})')(?P<quoted>[^'\n]*)'(?!\w)",
            WORD,
        ]
    )

    def is_safe(word: str, before: str, after: str) -> bool:
        if word.isdecimal():
            words_before = re.findall(WORD, before) or [""]
            is_count = BEFORE_A_COUNT.search(before) or AFTER_A_COUNT.match(after)
            return bool(is_count) or (word not in ambiguous and (words_before[-1], word) in own_pairs)
        if word in ambiguous:  # as in "give each a folder", but not in "a has no mask" or "cases: a, b"
            return (word, after.lstrip().partition(" ")[0].rstrip(".,")) in own_pairs and " has " not in after[:5]
        return word in allowed or bool(MEASUREMENT.fullmatch(word))

    def replace(match: re.Match) -> str:
        kept = match["s3_code"] or match["server"]
        if kept:
            return kept
        if match["name"]:
            parts = (match["inner_path"] or "").split("/")[1:]
            return "/".join([known[match["name"]], *(part if part in LAYOUT_NAMES else HIDDEN for part in parts)])
        quoted = match["quoted"]
        if quoted is not None:
            is_ours = quoted.islower() and quoted in own_words and quoted not in ambiguous
            setting, _, pattern = quoted.partition("=")
            if setting == "data.patient_pattern":
                is_ours = pattern == EACH_SCAN_A_PATIENT or is_offered_pattern(pattern)
            return match[0] if is_ours else f"'{HIDDEN}'"
        return match[0] if is_safe(match[0], message[: match.start()], message[match.end() :]) else HIDDEN

    hidden = re.escape(HIDDEN)
    return re.sub(rf"{hidden}([ /]{hidden})+", HIDDEN, re.sub(pattern, replace, message))


@cache
def _own_words() -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """The words in scanloom's string literals and the system's error messages, and their pairs of adjacent words."""
    texts = [os.strerror(number) for number in errno.errorcode]
    for file in Path(__file__).parents[1].rglob("*.py"):
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        # No message comes from a docstring, and a word in one could be a patient's name.
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        literals = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
        texts += [literal for literal in literals if isinstance(literal, str)]
    sentences = [re.findall(WORD, text) for text in texts]
    words = frozenset(word for sentence in sentences for word in sentence)
    return words, frozenset(pair for sentence in sentences for pair in pairwise(sentence))
