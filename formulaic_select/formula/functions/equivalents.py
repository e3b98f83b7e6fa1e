"""Well-known R functions that a formula lacks, and the nearest thing that it has."""

_SPLINE = "a natural spline of fixed size, as in ns(x, df=4)"
_GROUPS = 'factor(g), or the argument groups="g"'
_NEAREST = {
    "lag L Lag": "x.shift(1), on one series in time order",
    "lead": "x.shift(-1), on one series in time order",
    "diff d": "x.diff(), on one series in time order",
    "cumsum": "x.cumsum()",
    "cumprod": "x.cumprod()",
    "cummax": "x.cummax()",
    "cummin": "x.cummin()",
    "rollmean": "x.rolling(3).mean()",
    "rank": "x.rank()",
    "rcs": "ns(x, df=k - 1), which has as many knots as rcs(x, k), at other quantiles",
    "s lo loess pspline smooth_spline": _SPLINE,
    "ti t2": "te(cr(x, df=4), cr(z, df=4))",
    "lsp lspline": "bs(x, degree=1, knots=c(a, b))",
    "pol": "poly(x, 2, raw=TRUE)",
    "polym": "poly(x, 2) * poly(z, 2)",
    "logit qlogis": "log(p / (1 - p))",
    "plogis": "I(1 / (1 + exp(-x)))",
    "logb": "log(x, base)",
    "cut2 ntile cut_number": "cut(x, quantile(x), include.lowest=TRUE)",
    "findInterval": "cut(x, breaks, right=FALSE)",
    "if_else case_when": "ifelse(test, yes, no)",
    "between": "I(x >= low & x <= high)",
    "fct_relevel": 'relevel(f, ref="level")',
    "droplevels i": "factor(f)",
    "paste paste0": "interaction(f, g)",
    "as_Date": "day.dt.year and its kin, on a column that pd.to_datetime has made",
    "strata cluster Error frailty": _GROUPS,
}
EQUIVALENTS = {name: ours for names, ours in _NEAREST.items() for name in names.split()}
