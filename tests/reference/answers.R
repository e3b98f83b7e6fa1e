# R's answers on the shipped data. From the project's root: Rscript tests/reference/answers.R
library(splines)

complete_rows <- function(name, formula) {
  labels <- if (name %in% c("mtcars", "statecrime")) 1
  data <- read.csv(file.path("datasets", paste0(name, ".csv")), row.names = labels,
                   na.strings = "", stringsAsFactors = TRUE)
  if (name == "mtcars") data$load <- data$wt + data$hp / 100  # aliased with them
  na.omit(data[all.vars(formula(terms(formula, data = data, simplify = TRUE)))])
}

search <- function(name, text, direction, criterion, keep = "1", weights = "") {
  data <- complete_rows(name, as.formula(text))
  upper <- formula(terms(as.formula(text), data = data, simplify = TRUE))
  lower <- update(upper, paste("~", keep))
  w <- if (weights == "") rep(1, nrow(data)) else data[[weights]]
  start <- do.call(lm, list(if (direction == "backward") upper else lower, data, weights = w))
  found <- step(start, list(lower = lower, upper = upper), trace = 0,
                direction = if (direction == "stepwise") "both" else direction,
                k = if (criterion == "aic") 2 else log(nrow(data)))
  data.frame(data = name, formula = deparse1(upper), direction, criterion, keep, weights,
             moves = paste(found$anova$Step[-1], collapse = ";"),
             rss = deviance(found), df_resid = found$df.residual)
}

searches <- list(
  list("mtcars", "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb"),
  list("mtcars", "mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear", keep = "am + vs"),
  list("mtcars", "mpg ~ cyl + disp + hp + drat + wt + qsec + am + carb", weights = "carb"),
  list("mtcars", "mpg ~ (wt + drat + qsec + am)^2"),
  list("mtcars", "log(mpg) ~ factor(cyl) * factor(gear) + poly(hp, 2) + log(wt)"),
  list("mtcars", "mpg ~ factor(am) / wt + factor(carb) + qsec"),
  list("penguins", "body_mass_g ~ . + species:sex + sex:bill_length_mm"),
  list("penguins", "bill_length_mm ~ species * island * sex + factor(year)"),
  list("statecrime", "murder ~ ."),
  list("longley", "TOTEMP ~ ."),
  list("tecator", paste("fat ~", paste(sprintf("x_%03d", seq(1, 100, 3)), collapse = " + ")))
)
steps <- list(search("mtcars", "mpg ~ wt + hp + load + qsec + drat + am", "backward", "aic"))
for (case in searches) for (direction in c("forward", "backward", "stepwise")) {
  for (criterion in c("aic", "bic")) {
    steps[[length(steps) + 1]] <- do.call(search, c(case, direction = direction, criterion = criterion))
  }
}
write.csv(do.call(rbind, steps), "tests/reference/steps.csv", row.names = FALSE)

# Each is fitted to all but the first three cars, and predicts those.
formulas <- c(
  "mpg ~ poly(hp, 3) + scale(wt)", "mpg ~ poly(hp, 2, raw = TRUE) * am",
  "mpg ~ ns(hp, df = 3) + log2(disp)", "mpg ~ bs(disp, df = 5)",
  "log(mpg, 10) ~ sqrt(hp) + exp(-wt) + abs(qsec - 18)", "mpg ~ wt + offset(-hp / 30)",
  "mpg ~ I(-wt^2) + I(2^drat) + I(hp %% 7) + I(hp %/% 50)",
  "mpg ~ I(hp > 100 & wt < 3.5 | !am) + I((hp > 100) + (wt > 3))",
  "mpg ~ ifelse(gear %in% c(3, 5), wt, 0) + pmin(hp, 150) + I(carb %in% 2:4)",
  "mpg ~ relevel(factor(cyl), ref = '6') * wt", "mpg ~ cut(wt, c(1, 2.5, 3.5, 6))",
  "mpg ~ I(100 * hp %/% 100) + I(2 * hp %% 7 %% 4) + I((2 * hp) %% 7) + I(wt * cyl %in% c(4, 6))",
  "mpg ~ I(carb %in% c(1, 3:4)) + I((gear - 4) %in% -1:0) + I(carb %in% 3:2)",
  "mpg ~ wt * (hp > 100L)", "mpg ~ splines::ns(hp, 3):wt", "mpg ~ bs(hp, knots = 150, degree = 2)",
  "mpg ~ bs(1 / (abs(hp - 110) + abs(wt - 2.6) + 1))", "mpg ~ ns(abs(disp - 160) + abs(qsec - 16), 2)",
  "mpg ~ cut(hp, seq(0, 370, 120), labels = FALSE) + round(wt, digits = 1)",
  "mpg ~ C(factor(cyl), contr.sum)", "mpg ~ factor(cyl, levels = c('8', '6', '4'))",
  "mpg ~ cut(hp, c(52, 100, 335), right = FALSE, include.lowest = TRUE)",
  "mpg ~ interaction(am, vs)", "mpg ~ 0 + as.factor(cyl) + factor(am):wt",
  "mpg ~ (wt + hp + am)^3 - wt:hp:am - 1", "mpg ~ factor(am) + wt %in% factor(am)",
  "mpg ~ (factor(am) + factor(vs)) / hp", "mpg / wt ~ round(qsec) + floor(drat) + ceiling(wt)"
)
cars <- read.csv("datasets/mtcars.csv", row.names = 1)
fits <- lapply(formulas, function(text) {
  fit <- lm(as.formula(text), cars[-(1:3), ])
  data.frame(formula = text, rss = deviance(fit), df_resid = fit$df.residual,
             last_coefficient = tail(coef(fit), 1), t(unname(predict(fit, cars[1:3, ]))))
})
write.csv(do.call(rbind, fits), "tests/reference/fits.csv", row.names = FALSE)
