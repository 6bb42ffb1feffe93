"""What a study compares."""

from itertools import combinations

from pydantic import BaseModel

from scanloom.config.schema import Config
from scanloom.errors import InputError
from scanloom.pipeline.run_folder import STUDY_FILE, Run


class Arm(BaseModel):
    levels: dict[str, str]  # by factor
    candidates: dict[str, Config]  # by the tuned values. In each fold, validation picks one

    @property
    def title(self) -> str:
        return ", ".join(self.levels.values())


class Study(BaseModel):
    shared: Config  # has the folds and the budget of one fit
    arms: list[Arm]
    seeds: list[int]
    labels: list[int]  # the numbers of those that count; none for all

    @classmethod
    def of(cls, run: Run) -> "Study":
        if (stored := run.store.place.read(STUDY_FILE)) is None:
            raise InputError(f"{run.folder} has lost its {STUDY_FILE}. Start the study again.")
        return cls.model_validate_json(stored)

    @property
    def configs(self) -> list[Config]:
        return [config for arm in self.arms for config in arm.candidates.values()]

    def save(self, run: Run) -> None:
        """In place of whatever else the folder has results of."""
        text = self.model_dump_json(indent=1)
        if run.store.place.read(STUDY_FILE) != text.encode():
            run.remove_results()
            run.store.publish(STUDY_FILE, text)

    def pairs(self) -> list[tuple[int, int]]:
        """The arms that differ in one factor alone, the later one first."""
        return [
            (later, earlier)
            for earlier, later in combinations(range(len(self.arms)), 2)
            if len(self.arms[earlier].levels.items() - self.arms[later].levels.items()) == 1
        ]
