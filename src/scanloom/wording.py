"""Small pieces of English that messages and reports share."""


def count(number: int, noun: str, plural: str = "") -> str:
    """Format a count, such as "1 fold" or "1,200 folds". Give `plural` if the plural is not `noun` plus "s"."""
    plural = plural or f"{noun}s"
    word = noun if number == 1 else plural
    return f"{number:,} {word}"
