"""Step: write the split, the people and the labels into the ledger. It runs every time.

It comes after the last step that can refuse a run, so a refused run, or one with `--plan-only`, fixes nothing.
"""

from scanloom.data.splitting.ledger import Ledger, update_ledger
from scanloom.errors import InputError
from scanloom.pipeline.cohort import Split
from scanloom.pipeline.step_run import StepRun
from scanloom.pipeline.steps.convert import Converted
from scanloom.pipeline.steps.split import assign
from scanloom.storage.store import Manifest


class Recorded(Manifest):
    pass


def record_split(run: StepRun, converted: Converted, split: Split) -> Recorded:
    def record(ledger: Ledger) -> None:
        # Another run may have written to the ledger since the split, so the split is made again and compared.
        if ledger.id == split.ledger_id:
            chosen = {case.patient: False for case in split.fitting} | {case.patient: True for case in split.test}
            again = assign(run, converted, ledger, chosen)
            if (again.fitting, again.test, again.labels) == (split.fitting, split.test, split.labels):
                return
        raise InputError(
            "Another run has meanwhile recorded these patients or labels differently in the ledger.", fix="Run again."
        )

    update_ledger(run.name, record)
    return run.store.save(Recorded(key=run.key()))
