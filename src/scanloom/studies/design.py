"""What a study compares."""

from itertools import combinations

from pydantic import BaseModel

from scanloom.config.schema import Config
from scanloom.errors import InputError
from scanloom.pipeline.replacement import STUDY_FILE
from scanloom.pipeline.run_folder import Run
from scanloom.pipeline.step_settings import keyed_values
from scanloom.storage.store import digest


class Arm(BaseModel):
    """One configuration that the study compares. It has one level (value) of each factor (varied setting)."""

    levels: dict[str, str]  # for each factor, the title of this arm's level
    # One configuration for each combination of tuned values. In each fold, the validation score picks the best.
    candidates: dict[str, Config]

    @property
    def title(self) -> str:
        return ", ".join(self.levels.values())


class Study(BaseModel):
    shared: Config  # gives the number of folds and the budget of one training run
    arms: list[Arm]
    seeds: list[int]
    labels: list[int]  # the numbers of the labels to score; empty means all

    @classmethod
    def of(cls, run: Run) -> Study:
        """Read the study that is saved in the run's folder."""
        stored = run.store.root.read(STUDY_FILE)
        if stored is None:
            raise InputError(f"{run.folder} has lost its {STUDY_FILE}. Start the study again.")
        return cls.model_validate_json(stored)

    @property
    def configs(self) -> list[Config]:
        return [config for arm in self.arms for config in arm.candidates.values()]

    @property
    def identities(self) -> dict[str, str]:
        """For the study's `Origin`. It covers the content of the weights files that only some arms name."""
        return {"arms": digest([keyed_values(config) for config in self.configs])}

    def save(self, run: Run) -> None:
        """Save the study in the run's folder. The results of a different study there are removed."""
        text = self.model_dump_json(indent=1)
        if run.store.root.read(STUDY_FILE) != text.encode():
            run.remove_results()
            run.store.publish(STUDY_FILE, text)

    def pairs(self) -> list[tuple[int, int]]:
        """The indices of each pair of arms that differ in exactly one factor, with the later arm first."""
        return [
            (later, earlier)
            for earlier, later in combinations(range(len(self.arms)), 2)
            if len(self.arms[earlier].levels.items() - self.arms[later].levels.items()) == 1
        ]
