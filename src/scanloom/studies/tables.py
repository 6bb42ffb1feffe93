"""A study's tables, for display and as CSV and LaTeX. The first row of each table holds its headings."""

import re

from scanloom.data.tables import Table, format_table
from scanloom.metrics.maps import MAP_HEADINGS
from scanloom.rendering.pages import format_figure
from scanloom.studies.results import Results
from scanloom.studies.statistics import Estimate

LATEX_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def all_tables(results: Results) -> dict[str, Table]:
    tables = {"arms": _arms_table(results)}
    if any(arm.inf_net for arm in results.arms):
        tables["inf_net"] = _inf_net_table(results)
    tables["comparisons"] = _comparisons_table(results)
    return tables


def _arms_table(results: Results) -> Table:
    headings = ["Setting", results.measure.capitalize(), "95% interval"]
    if results.arms[0].iou:
        headings.append("IoU")
    headings += ["Training steps", "Minutes per run", "Seconds per case"]
    table = [headings]
    for arm in results.arms:
        row = [arm.title, format_figure(arm.score.mean), _interval(arm.score, ".3f", low=0)]
        if arm.iou:
            row.append(format_figure(arm.iou.mean))
        row.append(format_figure(arm.steps, ".0f"))
        row.append(format_figure(arm.minutes, ".2f"))
        row.append(format_figure(arm.seconds_a_case, ".3g"))
        table.append(row)
    return table


def _inf_net_table(results: Results) -> Table:
    """A row for each metric and a column for each setting, as in the ACQN-H paper."""

    def cell(estimate: Estimate | None) -> str:
        return f"{estimate.mean:.3f} ({_interval(estimate, '.3f', low=0)})" if estimate else "n/a"

    rows = [[name, *(cell(arm.inf_net.get(metric)) for arm in results.arms)] for metric, name in MAP_HEADINGS.items()]
    return [["By Inf-Net's protocol", *(arm.title for arm in results.arms)], *rows]


def _comparisons_table(results: Results) -> Table:
    table = [["Setting", "Against", f"Difference in {results.measure}", "95% interval", "p, patients", "p", "Verdict"]]
    for pair in results.comparisons:
        difference = f"{pair.mean:+.4f}", _interval(pair, "+.4f", low=-1)
        table.append([pair.one, pair.other, *difference, f"{pair.p_patients:.2g}", f"{pair.p:.2g}", pair.verdict])
    return table


def csv_files(results: Results) -> dict[str, str]:
    """The content of each CSV file, by its name. Numbers are not rounded."""
    measure = results.measure.lower()
    arms = []
    for arm in results.arms:
        row = {"setting": arm.title, **_columns(measure, arm.score)}
        if arm.iou:
            row |= _columns("iou", arm.iou)
        row |= arm.model_dump(include={"candidates", "diverged", "steps", "minutes", "seconds_a_case"})
        arms.append(row)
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


def _interval(estimate: Estimate, number_format: str, *, low: float) -> str:
    """The interval as text, clipped to the possible range from `low` to 1."""
    if estimate.interval is None:
        return "n/a"
    return " to ".join(format(min(max(end, low), 1), number_format) for end in estimate.interval)


def _columns(name: str, estimate: Estimate) -> dict[str, object]:
    low, high = estimate.interval or (None, None)
    return {name: estimate.mean, f"{name}_low": low, f"{name}_high": high}


def _csv(rows: list[dict[str, object]]) -> str:
    return "\ufeff" + format_table(rows, list(rows[0]))  # the byte order mark makes spreadsheets read UTF-8


def _latex(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        return f"\\{LATEX_WORDS[found[0]]}{{}}" if found[0] in LATEX_WORDS else f"\\{found[0]}"

    return re.sub(r"[\\~^<>|&%$#_{}]", escape, " ".join(text.split()))
