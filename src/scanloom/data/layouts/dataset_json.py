"""dataset.json, as Decathlon and nnU-Net write it."""

import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from scanloom.data.audit.findings import Finding
from scanloom.errors import InputError


class Description(BaseModel):
    """Decathlon maps numbers to names, and nnU-Net names to numbers."""

    labels: dict[str, int | str | list[int]] = {}
    channel_names: dict[int, str] = {}
    modality: dict[int, str] = {}

    @property
    def channels(self) -> list[str]:
        names = [
            "_".join(re.findall(r"\w+", name.lower()))
            for _, name in sorted((self.channel_names or self.modality).items())
        ]
        return names if len(set(names)) == len(names) else [f"{name}_{number}" for number, name in enumerate(names)]

    @property
    def label_names(self) -> dict[int, str]:
        if all(key.isdecimal() for key in self.labels):
            names = {int(key): str(name) for key, name in self.labels.items()}
        else:
            names = {int(str(number)): name for name, number in self.labels.items() if str(number).isdecimal()}
        return {number: name for number, name in names.items() if name.strip()}

    def unused_regions(self) -> list[Finding]:
        if not (names := [name for name, values in self.labels.items() if isinstance(values, list)]):
            return []
        problem = f"dataset.json joins labels into the regions {', '.join(names)}; each label is learnt by itself."
        fix = "To learn the regions, give them as label_<name> columns of a case sheet."
        return [Finding(severity="warning", kind="unused regions", problem=problem, fix=fix)]


def read_description(folder: Path) -> Description:
    if not (path := folder / "dataset.json").is_file():
        return Description()
    try:
        return Description.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeError) as error:
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        raise InputError(f"{path}: it is not a Decathlon or nnU-Net description ({cause}). Mend it.") from error
