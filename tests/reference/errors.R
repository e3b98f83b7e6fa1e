# Robust errors, tests of terms and diagnostics on the shipped data, by clubSandwich and car.
# From the project's root: Rscript tests/reference/errors.R
suppressMessages({ library(clubSandwich); library(car) })

read <- function(name) {
  data <- na.omit(read.csv(file.path("datasets", paste0(name, ".csv")), na.strings = ""))
  data$dozen <- (seq_len(nrow(data)) - 1) %/% 12
  data$pair <- (seq_len(nrow(data)) - 1) %/% 2
  data
}

# The rows of L in the hypothesis Lβ = 0 that a term adds nothing to those that do not contain it.
type_2 <- function(fit, term) {
  factors <- attr(terms(fit), "factors") > 0
  owners <- attr(model.matrix(fit), "assign")
  containing <- setdiff(which(colSums(factors[factors[, term], , drop = FALSE]) ==
                                sum(factors[, term])), term)
  identity <- diag(length(owners))
  if (!length(containing)) return(identity[owners == term, , drop = FALSE])
  t(car:::ConjComp(t(identity[owners %in% containing, , drop = FALSE]),
                   t(identity[owners %in% c(term, containing), , drop = FALSE]), vcov(fit)))
}

record <- function(name, formula, family = "gaussian", groups = "", weights = "") {
  data <- read(name)
  data$w <- if (weights == "") 1 else data[[weights]]
  fit <- if (family == "gaussian") lm(as.formula(formula), data, weights = w) else
    glm(as.formula(formula), family, data, weights = w, control = list(epsilon = 1e-14))
  cluster <- if (groups == "") seq_len(nrow(data)) else data[[groups]]

  # Our errors are those of the rows scaled by the roots of their (working) weights.
  roots <- sqrt(if (family == "gaussian") data$w else fit$weights)
  x <- model.matrix(fit) * roots
  scaled <- lm(I(x %*% coef(fit) + roots * fit$residuals) ~ 0 + x)
  robust <- vcovCR(scaled, cluster, "CR2")
  tests <- coef_test(scaled, robust)
  # Given the weighted fit itself, clubSandwich adjusts the residuals a little differently.
  direct <- coef_test(fit, vcovCR(fit, cluster, "CR2"))

  terms <- seq_along(labels(terms(fit)))
  htz <- do.call(rbind, lapply(terms, function(term)
    as.data.frame(Wald_test(scaled, type_2(fit, term), robust, test = "HTZ"))))
  ordinary <- if (family == "gaussian") Anova(fit) else Anova(fit, test.statistic = "Wald")
  has_vif <- length(terms) > 1 && attr(terms(fit), "intercept")
  rows <- c(1, 9, 20, 31)
  answers <- list(
    se = tests$SE, df = tests$df_Satt, direct_se = direct$SE,
    htz_f = htz$Fstat, htz_df = htz$df_denom, htz_p = htz$p_val,
    ordinary_p = ordinary[terms, ncol(ordinary)],
    vif = if (has_vif) as.matrix(suppressMessages(vif(fit)))[, 1],
    leverage = hatvalues(fit)[rows], studentized = rstudent(fit)[rows],
    standardized_deviance = rstandard(fit)[rows],
    standardized_pearson = (residuals(fit, "pearson") / sqrt(1 - hatvalues(fit)))[rows] /
      (if (family == "gaussian") sigma(fit) else 1),
    cooks_distance = cooks.distance(fit)[rows])
  data.frame(data = name, formula, family, groups, weights,
             lapply(answers, function(values) paste(signif(as.numeric(values), 9), collapse = " ")))
}

cases <- list(
  list("mtcars", "mpg ~ factor(cyl) + wt + hp"),
  list("mtcars", "mpg ~ factor(cyl) * wt + qsec"),
  list("mtcars", "mpg ~ 0 + wt + qsec"),
  list("mtcars", "mpg ~ factor(cyl) + wt", groups = "pair"),
  list("mtcars", "mpg ~ wt + hp", groups = "carb"),
  list("mtcars", "mpg ~ factor(cyl) + wt", weights = "carb"),
  list("statecrime", "murder ~ poverty * urban + single"),
  list("penguins", "body_mass_g ~ species * sex + bill_depth_mm", groups = "dozen"),
  list("penguins", "body_mass_g ~ 0 + sex + bill_depth_mm", groups = "dozen"),
  list("penguins", "body_mass_g ~ sex + bill_depth_mm", groups = "dozen", weights = "bill_length_mm"),
  list("mtcars", "vs ~ mpg + wt", "binomial"),
  list("mtcars", "carb ~ factor(cyl) + qsec + offset(log(wt))", "poisson"),
  list("mtcars", "carb ~ hp + qsec", "poisson", weights = "gear"),
  list("penguins", "I(sex == 'male') ~ species + body_mass_g", "binomial", groups = "dozen")
)
write.csv(do.call(rbind, lapply(cases, function(case) do.call(record, case))),
          "tests/reference/errors.csv", row.names = FALSE)

# With a coefficient for every group, only the other slopes have an error.
birds <- read("penguins")
fit <- lm(body_mass_g ~ bill_depth_mm + flipper_length_mm + factor(dozen), birds)
tests <- coef_test(fit, vcovCR(fit, birds$dozen, "CR2"), coefs = 2:3)
write.csv(data.frame(name = tests$Coef, se = tests$SE, df = tests$df_Satt),
          "tests/reference/errors_within_groups.csv", row.names = FALSE)
