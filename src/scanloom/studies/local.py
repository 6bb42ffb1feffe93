"""A study's steps in order, in one process."""

from pathlib import Path

from scanloom.pipeline.local import up_to_split
from scanloom.pipeline.run_folder import claim_folder
from scanloom.progress import say
from scanloom.storage.store import digest
from scanloom.studies.conclude import conclude
from scanloom.studies.design import Study
from scanloom.studies.fits import budget_of_a_fit, check_study, list_fits, run_fit
from scanloom.studies.results import Results


def run_study(data: str | Path, out: str | Path, study: Study, *, overwrite: bool = False) -> Results:
    with claim_folder(data, out, study.shared, overwrite=overwrite, study=digest(study)) as run:
        split, fits = up_to_split(run), list_fits(study)
        check_study(study, split)
        study.save(run)
        budget = budget_of_a_fit(study, split)
        say(f"Study: {len(fits)} fits of {budget} each, and so at most {budget.share(len(fits))} of fitting.")
        for number, fit in enumerate(fits, 1):
            say(f"Fit {number} of {len(fits)}: {fit.title(study)}")
            run_fit(run, study, split, fit)
        return conclude(run, study, split)
