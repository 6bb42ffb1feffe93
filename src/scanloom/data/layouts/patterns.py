"""Path patterns with named parts, such as `{patient}/{case}_{channel}.nii.gz`."""

import re
import shlex
from dataclasses import dataclass
from functools import cached_property, lru_cache

from scanloom.data.layouts.words import SPLIT_ENDINGS, SPLIT_FOLDERS, split_named, split_words

ANY_SUFFIX = ".*"
FOLDER = "/"  # stands for the suffix of a folder that is one scan or one mask
# The parts that a scan and its mask have in common.
IDENTIFYING = re.compile(r"(case|folder)\d*|patient|site|class|split")
SCAN_PARTS = ("channel",)
MASK_PARTS = ("label", "rater", "part")

PIECE = re.compile(r"\{(?P<part>[^{}:]*)(?::(?P<values>[^{}]+))?\}|\*\*/|\*|[^{}*]+|[{}]")
EXPRESSIONS = {
    "split": "|".join(sorted(SPLIT_FOLDERS | SPLIT_ENDINGS, key=len, reverse=True)),
    "part": r"\d+",
    # In `{patient}_{case}`, any further underscore belongs to the case.
    "patient": "[^/]+?",
    "site": "[^/]+?",
}


@dataclass(frozen=True)
class Pattern:
    """A path below DATA. `*` stands for any text within a name, and `**/` for any folders. Letter case is ignored."""

    text: str

    @cached_property
    def parts(self) -> list[str]:
        return list(dict.fromkeys(piece["part"] for piece in PIECE.finditer(self.text) if piece["part"] is not None))

    @cached_property
    def identifying_parts(self) -> tuple[str, ...]:
        return tuple(filter(IDENTIFYING.fullmatch, self.parts))

    def values_of(self, part: str) -> list[str]:
        """The values that the pattern lists for a part, as in `{channel:t1|t2}`."""
        listed = (piece["values"] for piece in PIECE.finditer(self.text) if piece["part"] == part)
        return [value for values in listed if values for value in values.split("|")]

    def match(self, stem: str, suffix: str) -> re.Match[str] | None:
        """Match a path, given as its suffix in lower case and the rest. A pattern with no suffix accepts any."""
        return _compile(self.text, suffix).fullmatch(stem)

    def covers(self, other: Pattern, suffix: str) -> bool:
        """Whether this pattern matches every path that the other does, as `{case}` covers `{case}_image`."""

        def example(piece: re.Match[str]) -> str:
            if piece["values"]:
                return piece["values"].partition("|")[0]
            if piece["part"]:
                return {"split": "train", "part": "0"}.get(piece["part"], "\0")
            return piece[0].replace("**", "*").replace("*", "\0")

        return bool(self.match(PIECE.sub(example, _without(other.text, suffix)), suffix))

    def check(self, own_parts: tuple[str, ...]) -> None:
        """Raise `ValueError` unless the pattern is well formed. It may have `own_parts` beside the identifying ones."""
        if any(piece[0] in "{}" for piece in PIECE.finditer(self.text)):
            raise ValueError(f"the braces of {self.text!r} do not pair up")
        for part in self.parts:
            if part not in own_parts and not IDENTIFYING.fullmatch(part):
                known = ", ".join(("case", "patient", "folder", "split", "site", "class", *own_parts))
                raise ValueError(f"{self.text!r} cannot have the part {{{part}}}; use {known}")
        if self.text.startswith(("/", "../")):
            raise ValueError(f"{self.text!r} must be a path within the data")


@dataclass(frozen=True)
class Patterns:
    """One reading of a folder. The fields are those of the settings."""

    images: tuple[str, ...] = ()
    masks: tuple[str, ...] = ()
    ignore_files: tuple[str, ...] = ()

    def __or__(self, other: Patterns) -> Patterns:
        return Patterns(
            tuple(dict.fromkeys(self.images + other.images)),
            tuple(dict.fromkeys(self.masks + other.masks)),
            tuple(dict.fromkeys(self.ignore_files + other.ignore_files)),
        )

    def as_settings(self) -> dict[str, tuple[str, ...]]:
        return {f"data.{name}": texts for name, texts in vars(self).items() if texts}

    def as_options(self) -> str:
        """The patterns as options of a command."""
        return " ".join(f"--set {shlex.quote(f'{key}={",".join(texts)}')}" for key, texts in self.as_settings().items())

    def describe(self) -> list[str]:
        return [f"{key}: {', '.join(texts)}" for key, texts in self.as_settings().items()]


def literal(text: str) -> str:
    """Text for a pattern. A character that has a meaning there, or in a list of patterns, becomes `*`."""
    return re.sub(r"[{}*,]+", "*", text)


@lru_cache(maxsize=4096)
def with_splits(text: str) -> str:
    """The pattern with `{split}` for the word that names one. In a file's name, such a word only repeats a folder's."""
    names = text.split("/")
    split = ""
    for depth, name in enumerate(names):
        # Parts are blanked, so that the words of their names are not read.
        found = split_words(re.sub(r"\{[^}]*\}", lambda part: "\0" * len(part[0]), name))
        if "{split}" in name:
            return text
        if not found or (not split and depth == len(names) - 1):
            continue
        split = split or split_named(found[0][0])
        for match in reversed(found):
            if split_named(match[0]) == split:
                names[depth] = f"{names[depth][: match.start()]}{{split}}{names[depth][match.end() :]}"
    return "/".join(names)


def _without(text: str, suffix: str) -> str:
    if suffix and text.lower().endswith(suffix):
        return text[: -len(suffix)]
    return text.removesuffix(ANY_SUFFIX)


@lru_cache(maxsize=4096)
def _compile(text: str, suffix: str) -> re.Pattern[str]:
    seen: set[str] = set()

    def expression(piece: re.Match[str]) -> str:
        part = piece["part"]
        if part is None:
            return {"**/": "(?:.+/)?", "*": "[^/]*"}.get(piece[0], re.escape(piece[0]))
        allowed = EXPRESSIONS.get(part, "[^/]+")
        if part == "part" and piece.string[: piece.start()].endswith("/"):  # a whole name need not be a number
            allowed = "[^/]+"
        if piece["values"]:
            allowed = "|".join(map(re.escape, sorted(piece["values"].split("|"), key=len, reverse=True)))
        if part not in seen:
            seen.add(part)
            return f"(?P<{part}>{allowed})"
        # A split may be spelt in two ways, as in `train/21_training`.
        return f"(?:{allowed})" if part == "split" else f"(?P={part})"

    return re.compile(PIECE.sub(expression, _without(text, suffix).removeprefix("./")), re.IGNORECASE)
