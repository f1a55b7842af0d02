"""The view of a table and of the models' assumptions about it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from markupsafe import Markup

from workbench import models
from workbench.charts import assumptions as draw
from workbench.errors import InputError, listing
from workbench.ui import markup
from workbench.ui.board import Card
from workbench.ui.selection.checks import Checks

_MOST_DRAWN = 20
_MOST_COLUMNS = 40
_STRONG = 0.5

Finding = tuple[str, bool, str]  # the topic, whether it needs attention, and what was found


def preview(frame: pd.DataFrame, roles: dict[str, str]) -> Card:
    """The first rows as they were typed, with what each column is used for."""
    head = frame.iloc[:6, :_MOST_COLUMNS]
    header = [Markup("{}<br><small>{}</small>").format(name, roles.get(name, "not used")) for name in head.columns]
    rows = ([f"{cell:.5g}" if isinstance(cell, float) else cell for cell in row] for row in head.to_numpy())
    words = [place for place, name in enumerate(head.columns) if roles.get(name, "feature") != "feature"]
    more = f" The first {_MOST_COLUMNS} columns are shown." if frame.shape[1] > _MOST_COLUMNS else ""
    return Card(
        "preview",
        markup.join(
            markup.heading(f"The first {len(head)} of {len(frame):,} rows"),
            markup.table(header, rows, words),
            markup.paragraph(more, "caption"),
        ),
    )


def _spread(checks: Checks) -> Finding:
    f, table = checks.features, checks.table
    if f["sigma"].isna().all():
        return "Spread", True, "Every source has one row. Comparing samples needs replicates; discrimination does not."
    constant, faults = (f["sigma"] == 0) & (f["tau"] == 0), []
    for where, words in (
        (constant, "Never varies: {}. Untick it."),
        ((f["sigma"] == 0) & ~constant, "Never varies within a source: {}. Only the recommended system can use it."),
        ((f["tau"] < f["sigma"]), "Sources differ less than replicates do in {}, which gives LRs near 1."),
    ):
        faults += [words.format(listing(f.index[where]))] if where.any() else []
    if len(f) > len(checks.contrasts):
        faults.append(f"{len(f)} features are more than {len(table):,} rows can support. Use the recommended system.")
    return "Spread", bool(faults), " ".join(faults) or "Sources differ more than replicates do, in every feature."


def _correlation(checks: Checks) -> Finding:
    strength = np.triu(np.nan_to_num(np.fmax(np.abs(checks.between), np.abs(checks.within))), 1)
    names, strongest = checks.table.features, strength.max()
    pair = " and ".join(f"'{names[j]}'" for j in np.unravel_index(strength.argmax(), strength.shape))
    if strongest > 1 - 1e-9:
        return "Correlations", True, f"{pair} move exactly together. Untick one, or use the recommended system."
    if strongest > _STRONG:
        text = f"The strongest is {strongest:.2f} in size, for {pair}. Independence models count such evidence twice."
        return "Correlations", True, text
    return "Correlations", False, f"None is stronger than {_STRONG}."


def findings(checks: Checks) -> Iterator[Finding]:
    yield _spread(checks)
    for topic, column, advice in (
        ("Normal\N{NBSP}within", "p_within", "Raw LRs may be far too extreme: calibrate them, or try logarithms."),
        ("Normal\N{NBSP}between", "p_between", "A kernel model may suit better than a normal one."),
    ):
        if checks.features[column].notna().any():
            odd = checks.not_normal(column)
            yield topic, bool(odd), f"Not for {listing(odd, 4)}. {advice}" if odd else "No clear departure."
    if len(checks.features) > 1:
        yield _correlation(checks)
    zeros = checks.features["zeros"]
    text = f"{zeros.sum():,}, in {listing(zeros.index[zeros > 0], 4)}. If zero means absent, try a zeros model."
    yield "Zeros", bool(zeros.any()), text if zeros.any() else "None."
    if len(far := checks.outliers):
        worst = far.iloc[0]
        text = (
            f"{len(far):,} far from their source's mean, in source {listing(far['source'].unique(), 4)}. The"
            f" worst is {worst['value']:.5g} for '{worst['feature']}', {abs(worst['z']):.1f} standard deviations out."
        )
    yield "Outliers", bool(len(far)), text if len(far) else "None found within a source."
    repeats = [
        f"Source '{later}' repeats '{earlier}', and is left out of validation." for earlier, later in checks.twins
    ]
    repeats[3:] = [f"So are {len(repeats) - 3:,} more."] if repeats[3:] else []
    repeats += [f"Rows equal to another of their source: {checks.repeated_rows:,}."] if checks.repeated_rows else []
    yield "Duplicates", bool(repeats), " ".join(repeats) or "None."


def _summary(checks: Checks, simulated: bool) -> Markup:
    table, counts = checks.table, checks.table.counts
    each = f"{counts.min():,}" + (f" to {counts.max():,}" if counts.max() > counts.min() else "")
    return markup.strip(
        markup.tile("Sources", f"{len(counts):,}", "simulated" if simulated else f"{len(table):,} rows"),
        markup.tile("Rows a source", each, "no item column" if table.items is None else "grouped into items"),
        markup.tile("Features", f"{len(table.features):,}", "ticked"),
        markup.paragraph(
            "Confirm that each column has the right role, and see what the models assume. Then rank them under"
            " Leaderboard.",
            "lead",
        ),
    )


def _figures(checks: Checks) -> Markup:
    def written(value: float, p: bool = False) -> str:
        return "–" if np.isnan(value) else "< 0.001" if p and value < 0.001 else f"{value:.{2 if p else 3}g}"

    rows = (
        [name, written(sigma), written(tau), written(within, True), written(between, True), f"{zeros:,}", f"{far:,}"]
        for name, sigma, tau, within, between, zeros, far in checks.features.itertuples()
    )
    header = ["Feature", "σ, within", "τ, between", "Normal within, p", "Normal between, p", "Zeros", "Outliers"]
    caption = "σ and τ are standard deviations. A small p (Shapiro and Wilk's test) speaks against a normal shape."
    return markup.join(markup.heading("Each feature"), markup.table(header, rows), markup.paragraph(caption, "caption"))


def _graph(checks: Checks) -> Card:
    try:
        fitted = models.GraphicalNormal().fit(checks.table)
    except InputError as error:
        return Card("graph", markup.join(markup.heading("No graphical model"), markup.paragraph(str(error))), 6)
    return Card("graph", draw.graph(fitted.graph), 6, height=260)


def data_cards(checks: Checks, feature: str, first_rows: Card, simulated: bool) -> list[Card]:
    table, some = checks.table, slice(_MOST_DRAWN)
    names, column = table.features[some], table.features.index(feature)
    look = Markup('<b class="wb-warning">▲&nbsp;look</b>')
    rows = [(topic, look if attention else "fine", words) for topic, attention, words in findings(checks)]
    found = [markup.heading("Assumptions"), markup.table(["Check", "Result", "Finding"], rows, (0, 1, 2))]
    if table.features[_MOST_DRAWN:]:
        found.append(markup.paragraph(f"Charts show the first {_MOST_DRAWN} features; checks cover all.", "caption"))
    tall = max(230, 18 * len(names) + 50)
    normality = draw.normality(feature, checks.contrasts[:, column], table.means[:, column])
    plots = [Card("normality", normality, 6, height=230)]
    if len(checks.contrasts):
        ratios = (checks.features["tau"] / checks.features["sigma"]).to_numpy()[some]
        plots.insert(0, Card("spreads", draw.spreads(names, ratios), 6, height=tall))
    if len(names) > 1:
        grid = draw.correlations(names, checks.within[some, some], checks.between[some, some])
        plots.append(Card("correlations", grid, 6, height=tall, font_size=12))
        plots += [] if table.features[_MOST_DRAWN:] else [_graph(checks)]
    summary, figures = Card("headline", _summary(checks, simulated)), Card("features", _figures(checks))
    return [summary, first_rows, Card("assumptions", markup.join(*found)), *plots, figures]
