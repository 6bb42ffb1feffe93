"""HTML pages that need no other file, and texts in Markdown."""

import base64
import re

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from scanloom.rendering.palette import class_colour

# An underscore within a word starts no emphasis, and a colon or dot would make a link only before these.
MARKDOWN = re.compile(r"[\\`*\[\]<>|&#!~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def render_page(template: str, **values: object) -> str:
    return _render(Environment(autoescape=True), template, values)


def render_text(template: str, **values: object) -> str:
    """Whatever is put into the template stays plain text."""
    texts = Environment(finalize=_as_markdown, trim_blocks=True, keep_trailing_newline=True)
    return _render(texts, template, values)


def _render(environment: Environment, template: str, values: dict[str, object]) -> str:
    # A task may have templates in its own package, such as classes/report.html.
    environment.loader = ChoiceLoader([PackageLoader("scanloom.rendering"), PackageLoader("scanloom", "tasks")])
    environment.undefined = StrictUndefined
    environment.filters |= {"figure": format_figure, "source": _data_uri, "colour": class_colour}
    return environment.get_template(template).render(**values)


def _as_markdown(value: object) -> str:
    return MARKDOWN.sub(r"\\\g<0>", re.sub(r"\s", " ", str(value)))


def format_figure(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def _data_uri(picture: str | bytes) -> str:
    content = picture.encode() if isinstance(picture, str) else picture
    kind = "svg+xml" if isinstance(picture, str) else "png" if picture.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
