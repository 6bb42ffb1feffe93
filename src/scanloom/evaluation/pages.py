"""HTML pages that need no other file."""

import base64

from jinja2 import Environment, PackageLoader, StrictUndefined

from scanloom.evaluation.palette import class_colour


def render_page(template: str, **values: object) -> str:
    pages = Environment(loader=PackageLoader("scanloom.evaluation"), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"figure": format_figure, "source": _data_uri, "colour": class_colour}
    return pages.get_template(template).render(**values)


def format_figure(value: float | None, form: str = ".3f") -> str:
    return "n/a" if value is None else format(value, form)


def _data_uri(picture: str | bytes) -> str:
    kind, content = ("svg+xml", picture.encode()) if isinstance(picture, str) else ("png", picture)
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
