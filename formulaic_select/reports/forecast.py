"""The one sentence that says what more rows would buy."""

from ..evaluation.ceiling.forecast import Forecast
from ..evaluation.lineup import Lineup
from ..inference.signal import SIGNAL_LEVEL
from ..render.style import Style

MEASURES = {"r2": "R²", "accuracy": "accuracy"}
MODELS = {"r2": "linear model", "accuracy": "linear classifier"}
QUOTED_MULTIPLE = 5


def forecast_verdict(lineup: Lineup, style: Style) -> str:
    if (forecast := worth_showing(lineup, style)) is None:
        return ""
    if not lineup.design.has_constant:
        return (
            "These models have no intercept, so more rows may not take them to the ceiling, "
            "which allows for one."
        )
    if not lineup.validation.weighs_rows_alike:
        return "The weights are too uneven between splits to say what more rows would buy."

    ceiling = forecast.ceiling
    measure, model = MEASURES[ceiling.metric], MODELS[ceiling.metric]
    now = max(forecast.reached, ceiling.baseline)
    least, most = (style.share(max(end - now, 0.0)) for end in ceiling.interval)
    if most == style.share(0.0):
        return f"More rows would leave a {model}'s {measure} at {style.share(now)}."
    if not _has_signal(lineup, forecast):
        return f"More rows might add nothing to {measure}, and would add at most {most}."
    if quotes_gain(lineup, style):
        gain = style.share(forecast.at(QUOTED_MULTIPLE * lineup.design.count).gain)
        more = f"five times the {unit_noun(forecast)} would add"
        if ceiling.conclusive:
            return f"{more.capitalize()} about {gain} to {measure}, of at most {most}."
        return (
            f"We cannot tell yet where the ceiling lies, but {more} roughly {gain} to {measure}, "
            f"of at most {most}."
        )
    if not ceiling.conclusive:
        return (
            f"We cannot tell yet what more rows would buy: {measure} could rise by anything from "
            f"{least} to {most}."
        )
    # A model of the user's own may lack terms, which no number of rows would make up for.
    more = "More rows" if lineup.can_use_every_term else "More rows and terms"
    return f"{more} would add at most {most} to {measure}, which is now {style.share(now)}."


def worth_showing(lineup: Lineup, style: Style) -> Forecast | None:
    """Uneven weights are a finding in themselves."""
    forecast = lineup.forecast
    if forecast and forecast.ceiling.says_nothing and lineup.validation.weighs_rows_alike:
        return forecast if quotes_gain(lineup, style) else None
    return forecast


def quotes_gain(lineup: Lineup, style: Style) -> bool:
    """Whether the report can put a number on the gain, in its summary and in its table."""
    if (forecast := lineup.forecast) is None:
        return False
    applies = (
        lineup.design.has_constant
        and lineup.validation.weighs_rows_alike
        and lineup.can_use_every_term
    )
    if not (applies and _has_signal(lineup, forecast) and forecast.has_room):
        return False
    return style.share(forecast.at(QUOTED_MULTIPLE * lineup.design.count).gain) != style.share(0.0)


def unit_noun(forecast: Forecast) -> str:
    """More rows of the same groups would buy less."""
    return "groups" if forecast.ceiling.unit_kind == "groups" else "rows"


def _has_signal(lineup: Lineup, forecast: Forecast) -> bool:
    """The test of signal leaves out the kept terms, for which the ceiling has to speak."""
    is_in_kept_terms = bool(lineup.rules.kept_terms) and forecast.ceiling.beats_baseline
    return lineup.signal < SIGNAL_LEVEL or is_in_kept_terms
