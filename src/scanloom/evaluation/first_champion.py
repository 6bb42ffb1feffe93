"""Whether a model is good enough to become champion when there is no champion to compare it with."""

from collections.abc import Sequence

from scanloom.evaluation.gate import Decision

USELESS_SCORE = 0.1


def judge_first(shortfall: str | None) -> Decision:
    """`shortfall` says why the model is of no use, if it is."""
    if shortfall:
        reason = f"There is no champion yet, and this version is not good enough to be one: {shortfall}."
        return Decision(promote=False, reasons=[reason], had_champion=False)
    return Decision(promote=True, reasons=["There was no earlier champion to beat."], had_champion=False)


def dice_shortfall(dice: float | None) -> str | None:
    if dice is None:
        return "every test mask is empty, so it has no Dice"
    if dice < USELESS_SCORE:
        return f"its mean test Dice is {dice:.3f}, which is under {USELESS_SCORE}"
    return None


def chance_shortfall(
    confusion: Sequence[Sequence[int]], sensitivity_interval: tuple[float, float] | None
) -> str | None:
    """Why a classifier is no better than chance, if it is not.

    `confusion` has a row for each true class. The interval is that of the mean sensitivity over the classes.
    """
    cases = [sum(row) for row in confusion if any(row)]
    if len(cases) < 2:
        return "all test cases are of one class, so they cannot show that it is better than chance"
    # Guessing, or always answering the commonest class, has a mean sensitivity of 1 / classes.
    sensitivity = sum(row[index] / sum(row) for index, row in enumerate(confusion) if any(row)) / len(cases)
    if sensitivity <= 1 / len(cases):
        return f"its mean sensitivity of {sensitivity:.3f} is no better than chance, which gives {1 / len(cases):.3f}"
    # Guessing beats that in up to half of all test sets.
    if sensitivity_interval and sensitivity_interval[0] <= 1 / len(cases):
        return (
            f"it may be no better than chance, since the 95% interval of its mean sensitivity "
            f"starts at {sensitivity_interval[0]:.3f}, and guessing gives {1 / len(cases):.3f}"
        )
    return None
