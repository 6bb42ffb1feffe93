"""Fills the templates of self-contained HTML pages and of Markdown texts."""

import base64
import re

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from scanloom.rendering.palette import class_colour
from scanloom.wording import count

# The characters to escape. An underscore inside a word starts no emphasis, so it is left alone.
# A colon starts a link only before `//`, and a dot only after `www`.
MARKDOWN = re.compile(r"[\\`*\[\]<>|&#!~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def render_page(template: str, **values: object) -> str:
    """Fill an HTML template. The values are escaped."""
    return _render(Environment(autoescape=True), template, values)


def render_text(template: str, **values: object) -> str:
    """Fill a Markdown template. The values are escaped, so they appear as plain text."""
    texts = Environment(finalize=_as_markdown, trim_blocks=True, keep_trailing_newline=True)
    return _render(texts, template, values)


def _render(environment: Environment, template: str, values: dict[str, object]) -> str:
    # A task may have templates in its own package, such as classes/report.html.
    environment.loader = ChoiceLoader([PackageLoader("scanloom.rendering"), PackageLoader("scanloom", "tasks")])
    environment.undefined = StrictUndefined
    environment.globals["count"] = count
    environment.filters |= {"figure": format_figure, "source": _data_uri, "colour": class_colour}
    return environment.get_template(template).render(**values)


def _as_markdown(value: object) -> str:
    return MARKDOWN.sub(r"\\\g<0>", re.sub(r"\s", " ", str(value)))


def format_figure(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def _data_uri(image: str | bytes) -> str:
    """Embed SVG text, or the bytes of a PNG or JPEG file."""
    if isinstance(image, str):
        kind, content = "svg+xml", image.encode()
    elif image.startswith(b"\x89PNG"):
        kind, content = "png", image
    else:
        kind, content = "jpeg", image
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
