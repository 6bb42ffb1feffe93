"""Small pieces of English that messages and reports share."""


def count(number: int, noun: str, plural: str = "") -> str:
    """For example "1 fold" or "1,200 folds". Give `plural` if it is not the noun with an s."""
    plural = plural or f"{noun}s"
    word = noun if number == 1 else plural
    return f"{number:,} {word}"
