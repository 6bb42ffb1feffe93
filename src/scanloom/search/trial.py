"""Choosing between the searched network and the planned U-Net, after each has trained on the same budget."""

from scanloom.training.loop import History

# With fewer steps, Dice mostly reflects a network's initial weights.
STEPS_TO_TELL = 250
# The searched network starts from the search's weights, and predicts more slowly, so it must lead clearly.
LEAD_TO_WIN = 0.01


def judge_trial(*, unet: History, searched: History) -> tuple[bool, str]:
    """Whether the searched network wins, and why the winner was chosen."""
    unet_dice, searched_dice = unet.last("validation_dice"), searched.last("validation_dice")
    figures = (
        f"Dice on validation patches: U-Net {unet_dice:.3f} after {unet.steps} steps, "
        f"NAS-Unet {searched_dice:.3f} after {searched.steps}"
    )
    if searched_dice < unet_dice + LEAD_TO_WIN:
        return False, f"the searched network did not beat it by {LEAD_TO_WIN} in the trial ({figures})"
    if unet.steps < STEPS_TO_TELL:
        return False, f"a trial of under {STEPS_TO_TELL} steps is too short to prefer the searched network ({figures})"
    return True, f"it won the trial ({figures})"
