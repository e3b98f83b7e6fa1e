# Records R's steps for test_refits.py. Run it from the repository's root.
# Some are separated in a level. Where two moves both separate completely, R picks by rounding error.
cases <- list(
  c("mtcars", "binomial", "vs ~ mpg + drat + wt + factor(cyl) + carb"),
  c("mtcars", "binomial", "am ~ mpg + carb + qsec + factor(gear)"),
  c("mtcars", "poisson", "hp ~ factor(cyl) * wt + qsec + am + drat + offset(log(disp))"),
  c("penguins", "binomial", "factor(sex) ~ species * body_mass_g + island + bill_depth_mm + year")
)
found <- NULL
for (case in cases) for (direction in c("forward", "backward", "stepwise")) {
  data <- na.omit(read.csv(file.path("datasets", paste0(case[1], ".csv")), na.strings = c("", "NA")))
  full <- as.formula(case[3])
  labels <- attr(terms(full), "term.labels")
  empty <- update(full, paste(". ~ . -", paste(labels, collapse = " - ")))
  start <- glm(if (direction == "backward") full else empty, case[2], data)
  fit <- step(start, list(upper = full), direction = sub("stepwise", "both", direction), trace = 0)
  found <- rbind(found, data.frame(
    data = case[1], family = case[2], formula = case[3], direction = direction,
    steps = paste(fit$anova$Step[-1], collapse = "; "), deviance = deviance(fit)
  ))
}
write.csv(found, "tests/likelihood/steps.csv", row.names = FALSE)
