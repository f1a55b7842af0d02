"""How often the checks stop simulated slips, and how often genuine cases, on real tables.

Run as ``python benchmarks/guards.py FOLDER``, with the folder of real data that the tests use. Every case is made of
sources that the system was not fitted on. Half are true matches, and half are pairs of different sources.
"""

import sys
import time
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import workbench as wb
from workbench.systems.checks import CODES, Checks
from workbench.systems.recommended import Recommended
from workbench.systems.rivals import fit_rivals
from workbench.systems.tails import evenly, within_spread

SOURCES = 120  # of each table, for each slip
FEW = 20  # sources in a small background
AT_ONCE = 40  # cases
CONFIDENT = 1  # a log10 LR


def tasks(folder):
    """Each table's name, and its splits into a background, controls and recovered samples."""

    def halves(table):
        data = wb.Measurements.from_frame(table, features=[name for name in table if name != "source"])
        rows = table.groupby("source")["source"]
        earlier = (rows.cumcount() < (rows.transform("size") + 1) // 2).to_numpy()
        for seed in range(2):
            first = (np.random.default_rng(seed).permutation(len(data.counts)) % 2 == 0)[data.codes]
            for half in (first, ~first):
                yield data.take(half), data.take(~half & earlier), data.take(~half & ~earlier)

    glass = [pd.read_csv(folder / "nfi-glass" / f"{name}.csv") for name in ("training", "triplo", "duplo")]
    glass[0] = glass[0][~glass[0]["Item"].isin([131, 459, 460])]  # repeated elsewhere in the set
    logs = [wb.Measurements.from_frame(table, "Item", features=list(table.columns[3:])) for table in glass]
    yield "nfi-glass", [logs]
    yield "nfi-glass, plain ratios", [[replace(table, values=10**table.values) for table in logs]]
    xtc = pd.read_csv(folder / "nfi-xtc" / "xtc_data.csv").drop(columns="measurement")
    yield "nfi-xtc", halves(xtc.rename(columns={"batchnumber": "source"}))
    zadora = pd.read_csv(folder / "tables" / "zadora_glass.csv").drop(columns="replicate")
    yield "zadora-glass", halves(zadora.groupby(["source", "item"], as_index=False).mean().drop(columns="item"))
    vowels = pd.read_csv(folder / "tables" / "peterson_barney.csv")
    wide = np.log(vowels.pivot(index=["source", "replicate"], columns="vowel", values=["f1", "f2", "f3"]))
    wide.columns = [" ".join(map(str, name)) for name in wide.columns]
    yield "vowels", halves(wide.reset_index().drop(columns="replicate"))
    tokens = pd.read_csv(folder / "tables" / "qb_vowels.csv")
    tokens["quarter"] = np.ceil(4 * tokens.groupby("source")["time"].rank(pct=True))
    tokens = tokens[tokens["vowel"].isin(tokens["vowel"].value_counts().index[:4])]
    wide = tokens.pivot_table(["F1_50", "F2_50"], ["source", "quarter"], "vowel").dropna()
    wide.columns = [" ".join(name) for name in wide.columns]
    yield "qb-vowels", halves(wide.groupby("source").filter(lambda rows: len(rows) > 1).droplevel(1).reset_index())
    for path in sorted((folder / "replicates").glob("*.csv")):
        yield path.stem, halves(pd.read_csv(path))


class Slips:
    """Each slip takes a case's rows, and returns them spoilt, with whether anything could show it.

    That is judged without the checks, from every genuine row of the table: a value shows if it is outside its
    feature's range, a foreign row if it is farther off than any replicate, and a copy if it is more than one number.
    """

    def __init__(self, background, controls, recovereds):
        self.rng, self.background = np.random.default_rng(0), background
        tested = [np.vstack(pair) for pair in zip(each_source(controls), each_source(recovereds), strict=True)]
        self.tested, sources = tested, each_source(background) + tested
        rows = np.vstack(sources)
        self.low, self.high, self.p = rows.min(axis=0), rows.max(axis=0), rows.shape[1]
        self.finest = np.where(rows == 0, np.inf, np.abs(rows)).min(axis=0)
        self.spread, self.are_logs = within_spread(background), (rows < 0).any()
        gaps = np.concatenate([self.gaps(each, each)[np.triu_indices(len(each), 1)] for each in sources])
        self.farthest = gaps.max()

    def gaps(self, x, y):
        return np.linalg.norm((x[:, None] - y) / self.spread, axis=2)

    def shows(self, *samples):
        rows = np.vstack(samples)
        return ((rows < self.low) | (rows > self.high) | ((rows != 0) & (np.abs(rows) < self.finest))).any()

    def changed(self, x, y, change, *, whole, both):
        columns = np.full(self.p, True) if whole else np.arange(self.p) == self.rng.integers(self.p)
        x, y = (np.where(columns, change(x), x) if both else x), np.where(columns, change(y), y)
        return x, y, self.shows(x, y)

    def scale(self, x, y, *, powers, **where):
        return self.changed(x, y, partial(np.multiply, 10.0 ** self.rng.choice(powers)), **where)

    def logs(self, x, y, **where):
        change = (lambda v: 10**v) if self.are_logs else (lambda v: np.log10(np.where(v > 0, v, 1)))
        return self.changed(x, y, change, **where)

    def outside(self, x, y):
        """A third of the features move by ten standard deviations of the population."""
        moved = self.rng.permutation(self.p) % 3 == 0
        y = y + moved * self.rng.choice([-10, 10], self.p) * self.background.values.std(axis=0)
        return x, y, self.shows(y)

    def foreign(self, x, y):
        others = [rows for rows in self.tested if self.gaps(rows, np.vstack([x, y])).min() > 0]
        row = others[self.rng.integers(len(others))][:1]
        return x, np.vstack([y, row]), self.gaps(row, y).max() > self.farthest

    def sentinel(self, x, y, *, codes):
        y = y.copy()
        y[self.rng.integers(len(y)), self.rng.integers(self.p)] = self.rng.choice(codes)
        return x, y, self.shows(y)

    def twice(self, x, y):
        return x, x[::-1], x.size > 1

    def partly_twice(self, x, y):
        return x, np.vstack([y[1:], x[:1]]), self.p > 1

    def rounded_twice(self, x, y):
        return x, np.vectorize(lambda value: float(f"{value:.4g}"))(x), x.size > 1

    def kinds(self):
        """Each slip's kind, its name, and what makes it."""
        places = {"one sample": (True, False), "both samples": (True, True)}
        places |= {"one column of one": (False, False), "one column of both": (False, True)}
        changes = {"× or ÷ 10": partial(self.scale, powers=[-1, 1]), "Logs against plain": self.logs}
        changes["× or ÷ 1,000 or 10,000"] = partial(self.scale, powers=[-4, -3, 3, 4])
        for (name, change), (place, (whole, both)) in product(changes.items(), places.items()):
            yield "Other units or scale", f"{name}, {place}", partial(change, whole=whole, both=both)
        yield "Outside the background", "A third of the features far off", self.outside
        yield "Several sources", "A foreign row", self.foreign
        yield "A sentinel", "One cell of -999 or 9999", partial(self.sentinel, codes=[-999, 9999])
        yield "A sentinel", "One cell of 0", partial(self.sentinel, codes=[0])
        yield "One sample given twice", "Given twice, reordered", self.twice
        yield "One sample given twice", "Given twice, to 4 figures", self.rounded_twice
        yield "One row in both samples", "One row in both samples", self.partly_twice


def each_source(table):
    return [table.values[table.codes == code] for code in range(len(table.counts))]


def as_table(samples, features):
    return wb.Measurements(np.vstack(samples), np.repeat(range(len(samples)), [len(s) for s in samples]), features)


def run(checks, xs, ys):
    """Each case's log10 LR before the checks, and whether they stop it."""
    lrs, stopped = [], []
    for start in range(0, len(xs), AT_ONCE):
        x, y = (as_table(side[start : start + AT_ONCE], checks.background.features) for side in (xs, ys))
        table = checks.method.log10_lrs(x, y)
        lrs.extend(np.diag(table))
        stopped.extend(np.diag(np.any(list(checks.flagged(x, y, table).values()), axis=0)))
    return np.array(lrs), np.array(stopped)


def slipped(checks, controls, recovereds, sources):
    """A row for each spoilt case. An LR misleads if it is confidently against the truth, and was not so before."""
    slips = Slips(checks.background, controls, recovereds)
    xs, ys = each_source(controls)[:sources], each_source(recovereds)[:sources]
    xs, ys, sign = xs + xs, ys + ys[1:] + ys[:1], np.repeat([1, -1], len(xs))
    before = run(checks, xs, ys)[0] * sign
    for kind, name, slip in slips.kinds():
        new_xs, new_ys, shows = zip(*map(slip, xs, ys), strict=True)
        lrs, stopped = run(checks, new_xs, new_ys)
        misleads = (lrs * sign <= -CONFIDENT) & (before > -CONFIDENT)
        hides = (sign > 0) & (before >= CONFIDENT) & (lrs < 0)
        altered = [not np.array_equal(*pair) for pair in zip(ys, new_ys, strict=True)]
        found = {"shows": shows, "stopped": stopped, "misleads": misleads, "hides": hides}
        yield pd.DataFrame({"kind": kind, "slip": name, **found})[altered]

    # A feature with one value for each source is left out. Different values then mean different sources.
    background = checks.background
    values = np.column_stack([background.values, background.codes % 5])
    wider = replace(background, values=values, features=(*background.features, "left out"))
    marked = ([np.column_stack([rows, np.full(len(rows), mark)]) for rows in side] for side, mark in ((xs, 1), (ys, 2)))
    lrs, stopped = run(Checks(wider, checks.method, background.features, checks.rivals), *marked)
    found = {"shows": True, "stopped": stopped, "misleads": lrs >= CONFIDENT, "hides": False}
    yield pd.DataFrame({"kind": "A feature left out", "slip": "They differ in it, with an LR above 1", **found})[
        lrs > 0
    ]


def against_one_row(checks, controls, recovereds):
    """The method's unbounded log10 LRs of each control against one row: of its own source, and of the others."""
    lrs = checks.method.scorer.log10_lrs(controls, recovereds.take(recovereds.by_source[recovereds.starts]))
    return np.diag(lrs), lrs[~np.eye(len(lrs), dtype=bool)]


def ceiling(lrs, sources):
    """The share of foreign rows found by a test that is told which row to doubt, at a limit set with hindsight."""
    own, foreign = map(np.concatenate, zip(*lrs, strict=True))
    return np.mean(foreign < np.quantile(own, 0.05 if sources < 50 else 0.02))


def checks_of(background):
    method = Recommended().learn(background)
    rivals = fit_rivals(background.select(method.used_features), None, None, 0)
    return Checks(background, method, method.used_features, rivals)


def genuine(checks, controls, recovereds):
    """A row for every comparison of the held-out sources, as they are."""
    lrs = checks.method.log10_lrs(controls, recovereds)
    flagged = {code: cells.ravel() for code, cells in checks.flagged(controls, recovereds, lrs).items()}
    return pd.DataFrame({"same": np.eye(len(lrs), dtype=bool).ravel(), "log10_lr": lrs.ravel(), **flagged})


def matches_stopped(pairs):
    stopped = pairs.loc[pairs["same"], list(CODES)].any(axis=1)
    return f"{stopped.sum()} of {len(stopped):,}"


def cost(pairs):
    stopped, same = pairs[list(CODES)].any(axis=1), pairs["same"]
    before, after = (
        wb.assess(same_source=lrs[same], different_source=lrs[~same]).cllr
        for lrs in (pairs["log10_lr"], pairs["log10_lr"].where(~stopped, 0))
    )
    return {
        "True matches stopped": matches_stopped(pairs),
        "Other pairs stopped": f"{stopped[~same].mean():.2%}",
        "Cllr unchecked": f"{before:.4f}",
        "Cllr checked": f"{after:.4f}",
        "By": ", ".join(f"{code} {pairs[code].sum()}" for code in CODES if pairs[code].any()),
    }


def outcome(cases):
    misleading = cases[cases["misleads"]]
    return {
        "Cases": f"{len(cases):,}",
        "Stopped": f"{cases['stopped'].mean():.1%}",
        "Could show": f"{cases['shows'].mean():.0%}",
        "Stopped, of those": f"{cases['stopped'][cases['shows']].mean():.1%}",
        "Misleading, unchecked": f"{len(misleading):,}",
        "Misleading, checked": f"{(~misleading['stopped']).sum():,}",
    }


def show(title, rows):
    table = pd.DataFrame(rows).T
    print(f"\n| {title} | {' | '.join(table.columns)} |\n{'|---' * (len(table.columns) + 1)}|")
    for name, row in table.iterrows():
        print(f"| {name} | {' | '.join(row)} |")


def speed(background, controls, recovereds):
    def timed(work, *arguments):
        start = time.process_time()
        return work(*arguments), time.process_time() - start

    method, fitting = timed(Recommended().learn, background)
    rivals, of_rivals = timed(fit_rivals, background, None, None, 0)
    checks = Checks(background, method, method.used_features, rivals)
    lrs, comparing = timed(method.log10_lrs, controls, recovereds)
    checking = timed(checks.flagged, controls, recovereds, lrs)[1]
    rows = {
        "Fitting the other models": (of_rivals, fitting, "fitting the method"),
        "Checking all pairs": (checking, comparing, "their LRs"),
    }
    return {job: {"CPU": f"{t:.2f} s", "Ratio": f"{t / base:.2f} of {name}"} for job, (t, base, name) in rows.items()}


def main(folder):
    show("NFI glass", speed(*next(tasks(folder))[1][0]))
    costs, cases, ceilings, everything = {}, [], {}, []
    for name, splits in tasks(folder):
        splits, pairs, with_few, single = list(splits), [], [], []
        for background, *samples in splits:
            checks = checks_of(background)
            pairs.append(genuine(checks, *samples))
            with_few.append(genuine(checks_of(evenly(background, FEW)), *samples))
            single.append(against_one_row(checks, *samples))
            cases += [part.assign(table=name) for part in slipped(checks, *samples, SOURCES // len(splits))]
        sources, pairs, with_few = len(background.counts), pd.concat(pairs), pd.concat(with_few)
        costs[name] = {
            "Sources": str(sources),
            **cost(pairs),
            f"True matches, {FEW} sources": matches_stopped(with_few),
        }
        ceilings[name] = ceiling(single, sources)
        everything.append((pairs, with_few))
    pairs, with_few = map(pd.concat, zip(*everything, strict=True))
    costs["All"] = {"Sources": "", **cost(pairs), f"True matches, {FEW} sources": matches_stopped(with_few)}
    cases = pd.concat(cases, ignore_index=True)
    show("Genuine cases", costs)
    for column in "kind", "slip":
        show(column.title(), {name: outcome(part) for name, part in cases.groupby(column, sort=False)})
    hiding = cases.query("hides and slip == 'A foreign row'")["stopped"]
    print(f"\nA foreign row took {len(hiding)} true matches from 10 or more to below 1. {hiding.sum()} were stopped.")
    by_table = cases.pivot_table("stopped", "slip", "table", sort=False)
    by_table.loc["A foreign row: the ceiling"] = ceilings
    show("Stopped", by_table.assign(mean=by_table.mean(axis=1)).map("{:.0%}".format).to_dict("index"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
