"""What must hold of every comparison, whatever the data. It reads the report as a user would."""

import re

import numpy as np

ROUNDING = 0.0011  # of two figures that are printed with three decimals
SHARE = r"(-?\d+\.\d{3})"


def broken_truths(report):
    """The names of the rules that a report breaks."""
    summary = " ".join(report.to_text(sections=["summary"]).split("\n\n")[-1].split())
    rules = {
        **_of_the_text(report),
        **_of_the_fits(report),
        **_of_the_verdict(report.cv, summary),
        **_of_the_advice(report, summary),
        **(_of_the_ceiling(report, summary) if report.learnability else {}),
    }
    return [name for name, holds in rules.items() if not holds]


def _of_the_text(report):
    text, table = report.to_text(sections="all"), report.to_text(sections=["coefficients"])
    strays = re.findall(r"(?<![\w.])(?:nan|NaN|inf)(?![\w.])|∞", text)
    return {
        "no nan or infinity": set(strays) <= set(report.coefficients.index),
        "100 columns": max(map(len, text.splitlines())) <= 100,
        "one panel": len(re.findall(r"^Terms  ", table, re.MULTILINE)) == 1,
        "checks are shown": ("\nChecks\n" in text) == (not report.checks.empty),
    }


def _of_the_fits(report):
    tests = [fit.tidy().dropna(subset="p_value") for fit in report.models.values()]
    estimate, p_value, lower, upper = np.vstack(
        [table[["estimate", "p_value", "lower", "upper"]].to_numpy(float) for table in tests]
    ).T
    shares = report.statistics.reindex(["r2", "explained"]).to_numpy(float)
    is_borderline = np.abs(p_value - 0.05) < 1e-4
    return {
        "R² from 0 to 1": not ((shares < -1e-6) | (shares > 1 + 1e-9)).any(),
        "intervals hold their estimates": ((lower <= estimate) & (estimate <= upper)).all(),
        "stars agree with intervals": (
            ((p_value < 0.05) == ((lower > 0) | (upper < 0))) | is_borderline
        ).all(),
    }


def _of_the_verdict(cv, summary):
    table = cv.summary
    r2, quoted = (
        table["r2"],
        re.search(rf"(?:R²|explained) {SHARE}\)", summary.partition("On the test")[0]),
    )
    has_winner = any(words in summary for words in ("best (", "alike (", "than the mean ("))
    beats_mean = cv.best != "null" and "null" not in cv.tied
    is_ranked = "unranked" not in summary
    rivals = table.drop([cv.best, *cv.tied])
    is_clear = not cv.tied and (rivals["difference"] > 1.96 * rivals["difference_se"]).all()
    return {
        "finite errors": np.isfinite(table.filter(regex="^(?!auc|calibration)")).all(axis=None),
        "cross-validated R² at most 1": r2.max() <= 1,
        "the best has the least error": r2[cv.best] >= r2.max() - 1e-5,
        "the summary quotes the table": not quoted or abs(float(quoted[1]) - r2.max()) < ROUNDING,
        "a winner beats the mean": has_winner == (beats_mean and is_ranked),
        "no winner is said first": beats_mean
        or not is_ranked
        or not re.match("The searches|Forward and", summary),
        "a clear winner is clear in the table": "clearly so" not in summary or is_clear,
        "a tie is not hopeless": not beats_mean or all(r2[name] > 0 for name in cv.tied),
        "a loser has more error": (rivals["difference"] > 0).all(),
        "a loser is behind every tie": all(
            r2[name] <= r2[list(cv.tied)].min() + 1e-9 for name in rivals.index if cv.tied
        ),
    }


def _of_the_advice(report, summary):
    is_ranked, has_signal = "unranked" not in summary, report.signal < 0.05
    has_stars = bool(re.search(r"\d\*", report.to_text(sections=["coefficients"])))
    wanders = "diff" in report.checks.get("order", "")
    return {
        "only the test of signal says chance": "chance" not in summary or report.signal >= 0.05,
        "it ends with advice": ("To predict, use" in summary) == is_ranked,
        "no gain rests on a row or two": is_ranked or "rows would" not in summary,
        "no term is relied on without signal": "Rely on" not in summary or has_signal,
        "no term is relied on without a star": "Rely on" not in summary or has_stars,
        "a random walk has no verdict": not (wanders and (has_stars or has_signal)),
    }


def _of_the_ceiling(report, summary):
    ceiling = report.learnability
    (low, high), reached = ceiling.interval, report.cv.summary[ceiling.metric].max()
    gains = re.findall(
        rf"(?:add about|add at most|\(at most|anything from|much as|to) {SHARE}", summary
    )
    return {
        "the ceiling is in its interval": 0 <= low <= ceiling.estimate <= high <= 1,
        "the floor is below the interval": ceiling.at_least <= low + 1e-9,
        "the ceiling is not below what was reached": ceiling.estimate >= reached - ROUNDING,
        "no gain of nothing": "at most 0.000" not in summary and "to 0.000" not in summary,
        "little is not much": not re.search(r"add little \(at most 0\.(2[1-9]|[3-9])", summary),
        "gains are possible": all(0 <= float(gain) <= 1 - reached + ROUNDING for gain in gains),
    }
