"""The main scores, for all test patients and for those of each site."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.data.settings import name_key
from scanloom.evaluation.classes import ClassScores, summarise_classes
from scanloom.evaluation.scores import Scores, summarise

# Among fewer, a site's scores could tell what one of its patients has.
FEWEST_PATIENTS_TO_SHARE = 5


class Score(BaseModel):
    value: float | None = None
    interval: tuple[float, float] | None = None


class SiteScores(BaseModel):
    site: str
    patients: int
    scores: list[Score]  # Dice over all labels and then of each; or the accuracy and then each class's sensitivity

    def shared(self) -> "SiteScores":
        is_small = self.patients < FEWEST_PATIENTS_TO_SHARE
        return self.model_copy(update={"scores": [Score()] * len(self.scores)}) if is_small else self


def score_sites(scores: Scores | ClassScores, sites: Sequence[str], labels: Sequence[Label]) -> list[SiteScores]:
    """`sites` has an entry for each case. The first row is of all together."""
    places = defaultdict(list)
    for place, site in enumerate(sites if any(sites) else ()):
        places[name_key(site)].append(place)
    rows = [_row("all sites", scores)]
    for _, own in sorted(places.items()):
        rows.append(_row(sites[own[0]] or "no site given", _of_cases(scores, own, labels)))
    return rows


def _of_cases(scores: Scores | ClassScores, places: list[int], labels: Sequence[Label]) -> Scores | ClassScores:
    if isinstance(scores, ClassScores):
        return summarise_classes([scores.cases[place] for place in places], labels)
    return summarise([scores.cases[place] for place in places], labels, in_millimetres=False)


def _row(site: str, scores: Scores | ClassScores) -> SiteScores:
    overall, by_label = ("accuracy", "sensitivity") if isinstance(scores, ClassScores) else ("dice", "dice")
    parts: list = [(scores.summary, overall), *((label, by_label) for label in scores.labels)]
    figures = [Score(value=getattr(part, metric), interval=part.intervals[metric]) for part, metric in parts]
    return SiteScores(site=site, patients=scores.patients, scores=figures)
