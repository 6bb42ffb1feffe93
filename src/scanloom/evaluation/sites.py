"""The main scores, for all test patients and for those of each site."""

from collections import defaultdict
from collections.abc import Sequence

from pydantic import BaseModel

from scanloom.data.labels import Label
from scanloom.data.settings import name_key
from scanloom.evaluation.scores import Scores

# With fewer patients, a site's scores could reveal one patient's diagnosis.
MIN_PATIENTS_TO_SHARE = 5


class Score(BaseModel):
    value: float | None = None
    interval: tuple[float, float] | None = None


class SiteScores(BaseModel):
    site: str
    patients: int
    scores: list[Score]  # the overall score, and then each label's

    def shared(self) -> SiteScores:
        """A copy that may leave the run folder. A site with too few patients has its scores removed."""
        is_small = self.patients < MIN_PATIENTS_TO_SHARE
        return self.model_copy(update={"scores": [Score()] * len(self.scores)}) if is_small else self


def score_sites(scores: Scores, sites: Sequence[str], labels: Sequence[Label]) -> list[SiteScores]:
    """`sites` has an entry for each case. The first row covers all cases."""
    rows = [_row("all sites", scores)]
    if not any(sites):
        return rows
    by_site = defaultdict(list)
    for index, site in enumerate(sites):
        by_site[name_key(site)].append(index)
    for _, indices in sorted(by_site.items()):
        rows.append(_row(sites[indices[0]] or "no site given", scores.of_cases(indices, labels)))
    return rows


def _row(site: str, scores: Scores) -> SiteScores:
    parts = [(scores.summary, scores.metric), *((label, scores.label_metric) for label in scores.labels)]
    figures = [Score(value=getattr(part, metric), interval=part.intervals[metric]) for part, metric in parts]
    return SiteScores(site=site, patients=scores.patients, scores=figures)
