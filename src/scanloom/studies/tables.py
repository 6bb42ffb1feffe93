"""A study's tables: for reading, and as CSV and LaTeX. In each, the headings come first."""

import re

from scanloom.data.tables import Table, format_table
from scanloom.rendering.pages import format_figure
from scanloom.reporting.report import MAP_HEADINGS
from scanloom.studies.results import Results
from scanloom.studies.statistics import Estimate

LATEX_WORDS = {
    **{"\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum"},
    **{"<": "textless", ">": "textgreater", "|": "textbar"},
}


def all_tables(results: Results) -> dict[str, Table]:
    inf_net = {"inf_net": _inf_net_table(results)} if any(arm.inf_net for arm in results.arms) else {}
    return {"arms": _arms_table(results), **inf_net, "comparisons": _comparisons_table(results)}


def _arms_table(results: Results) -> Table:
    has_iou = results.arms[0].iou is not None
    table = [
        [
            "Setting",
            results.measure.capitalize(),
            "95% interval",
            *["IoU"] * has_iou,
            "Training steps",
            "Minutes a fit",
            "Seconds a case",
        ]
    ]
    for arm in results.arms:
        costs = (
            format_figure(arm.steps, ".0f"),
            format_figure(arm.minutes, ".2f"),
            format_figure(arm.seconds_a_case, ".3g"),
        )
        interval = _interval(arm.score, ".3f", low=0)
        iou = [format_figure(arm.iou.mean)] if arm.iou else []
        table.append([arm.title, format_figure(arm.score.mean), interval, *iou, *costs])
    return table


def _inf_net_table(results: Results) -> Table:
    """A row for each metric and a column for each setting, as in the ACQN-H paper."""

    def cell(estimate: Estimate | None) -> str:
        return f"{estimate.mean:.3f} ({_interval(estimate, '.3f', low=0)})" if estimate else "n/a"

    rows = [[name, *(cell(arm.inf_net.get(metric)) for arm in results.arms)] for metric, name in MAP_HEADINGS.items()]
    return [["By Inf-Net's protocol", *(arm.title for arm in results.arms)], *rows]


def _comparisons_table(results: Results) -> Table:
    return [
        ["Setting", "Against", f"Difference in {results.measure}", "95% interval", "p, patients", "p", "Verdict"],
        *(
            [
                c.one,
                c.other,
                f"{c.mean:+.4f}",
                _interval(c, "+.4f", low=-1),
                f"{c.p_patients:.2g}",
                f"{c.p:.2g}",
                c.verdict,
            ]
            for c in results.comparisons
        ),
    ]


def csv_files(results: Results) -> dict[str, str]:
    """Numbers are not rounded."""
    measure = results.measure.lower()
    arms = [
        {"setting": arm.title, **_columns(measure, arm.score), **(_columns("iou", arm.iou) if arm.iou else {})}
        | arm.model_dump(include={"candidates", "diverged", "steps", "minutes", "seconds_a_case"})
        for arm in results.arms
    ]
    comparisons = [
        {"setting": each.one, "against": each.other, **_columns("difference", each)}
        | each.model_dump(include={"p_patients", "p", "verdict"})
        for each in results.comparisons
    ]
    patients = [
        {"setting": arm.title, "patient": patient, measure: score}
        for arm in results.arms
        for patient, score in zip(results.patients, arm.by_patient, strict=True)
    ]
    inf_net = [
        {"setting": arm.title, "metric": metric, **_columns("mean", estimate)}
        for arm in results.arms
        for metric, estimate in arm.inf_net.items()
    ]
    tables = {"summary": arms, "comparisons": comparisons, "patients": patients, "inf_net": inf_net}
    return {f"{name}.csv": _csv(rows) for name, rows in tables.items() if rows}


def latex_tables(results: Results) -> str:
    lines = [r"% Needs \usepackage{booktabs}."]
    for name, table in all_tables(results).items():
        columns = "llrrrrl" if name == "comparisons" else "l".ljust(len(table[0]), "r")
        # The braces keep a cell that starts with [ or * from being read as a part of the line break before it.
        headings, *rows = [f"{{}}{' & '.join(map(_latex, row))} \\\\" for row in table]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", headings, r"\midrule", *rows]
        lines += [r"\bottomrule", r"\end{tabular}", ""]
    return "\n".join(lines)


def _interval(estimate: Estimate, form: str, *, low: float) -> str:
    return " to ".join(format(min(max(end, low), 1), form) for end in estimate.interval or ()) or "n/a"


def _columns(name: str, estimate: Estimate) -> dict[str, object]:
    low, high = estimate.interval or (None, None)
    return {name: estimate.mean, f"{name}_low": low, f"{name}_high": high}


def _csv(rows: list[dict[str, object]]) -> str:
    return "\ufeff" + format_table(rows, list(rows[0]))  # by that mark, spreadsheets know UTF-8


def _latex(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return f"\\{LATEX_WORDS[found[0]]}{{}}" if found[0] in LATEX_WORDS else f"\\{found[0]}"

    return re.sub(r"[\\~^<>|&%$#_{}]", escape, " ".join(text.split()))
