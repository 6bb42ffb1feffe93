"""`scanloom predict`: masks for many cases, as files."""

from pathlib import Path

from scanloom.cases.data import on_disk, open_data
from scanloom.cases.sources import Source
from scanloom.errors import InputError, raise_problems
from scanloom.imaging.files import encode_image
from scanloom.model.model import Model
from scanloom.progress import track
from scanloom.storage.place import is_remote, open_place


def predict_cases(model: Model, scans: str, destination: str, *, overwrite: bool = False) -> int:
    """Return how many masks were written. A bad scan does not stop the others; all are reported at the end."""
    data, out = open_data(scans, with_labels=False, channels=list(model.spec.inputs)), open_place(destination)
    if not is_remote(destination):
        data.refuse_output_inside(Path(destination), scans)
    elif data.bucket and f"{out.uri}/".startswith(f"{data.bucket}/"):
        raise InputError(f"{destination} lies in your data, where scanloom writes nothing. Choose another --out.")
    raise_problems(data.problems)
    problems = []
    for source in track(data.sources, "Predicting"):
        try:
            with on_disk(data, source) as local:
                mask = model.predict(*_input_paths(local, list(model.spec.inputs)), pixel_spacing=source.pixel_spacing)
            suffix, content = encode_image(mask)
            name = source.name + suffix
            if not overwrite and out.read(name) not in (None, content):
                raise InputError(
                    f"{out.uri}/{name} differs from this prediction and may hold corrections, so it was kept. "
                    "Choose another --out, or replace it with --overwrite."
                )
            out.write(name, content)
        except InputError as error:
            problems.append(str(error))
    raise_problems(problems)
    return len(data.sources)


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
