"""`scanloom predict`: masks for many cases, as files."""

from pathlib import Path

from scanloom.cases.sources import DataSet, Source
from scanloom.errors import InputError, raise_problems
from scanloom.imaging.files import encode_image
from scanloom.model.model import Model
from scanloom.progress import track
from scanloom.storage.files import write_whole


def predict_cases(model: Model, data: DataSet, out: Path, *, overwrite: bool = False) -> None:
    """A bad scan, or a mask that is kept, does not stop the others; all are reported at the end."""
    raise_problems(data.problems)
    problems = []
    for source in track(data.sources, "Predicting"):
        try:
            mask = model.predict(*_input_paths(source, list(model.spec.inputs)), pixel_spacing=source.pixel_spacing)
            suffix, content = encode_image(mask)
            path = out / (source.name + suffix)
            if not overwrite and path.exists() and path.read_bytes() != content:
                raise InputError(
                    f"{path} differs from this prediction and may hold corrections, so it was kept. "
                    "Choose another --out, or replace it with --overwrite."
                )
            write_whole(path, content)
        except InputError as error:
            problems.append(str(error))
    raise_problems(problems)


def _input_paths(source: Source, inputs: list[str]) -> list[Path]:
    """Several inputs are matched by name, so that the order of a sheet's columns does not matter."""
    if len(inputs) == len(source.images) == 1:
        return [source.first_image]
    if set(inputs) != set(source.images):
        raise InputError(
            f"{source.first_image}: the model's inputs are {', '.join(inputs)}, but this case has "
            f"{', '.join(source.images)}. Give each as an image_<channel> column, or as a file <case>_<channel>."
        )
    return [source.images[name] for name in inputs]
