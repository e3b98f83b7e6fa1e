# R's step(glm()) on the shipped data. From the project's root: Rscript tests/reference/glm_steps.R
search <- function(name, family, text, direction, criterion, keep = "1", weights = "",
                   counts = "") {
  data <- na.omit(read.csv(file.path("datasets", paste0(name, ".csv")), na.strings = "",
                           stringsAsFactors = TRUE))
  if (counts != "") data <- data[rep(seq_len(nrow(data)), data[[counts]]), ]
  upper <- as.formula(text)
  labels <- attr(terms(upper), "term.labels")
  lower <- update(upper, paste(". ~ . -", paste(labels, collapse = " - "), "+", keep))
  w <- if (weights == "") rep(1, nrow(data)) else data[[weights]]
  first <- if (direction == "backward") upper else lower
  start <- do.call(glm, list(first, family, data, weights = w, epsilon = 1e-12, maxit = 100))
  found <- step(start, list(lower = lower, upper = upper), trace = 0,
                direction = if (direction == "stepwise") "both" else direction,
                k = if (criterion == "aic") 2 else log(nrow(data)))
  data.frame(data = name, family, formula = text, direction, criterion, keep, weights, counts,
             moves = paste(found$anova$Step[-1], collapse = ";"),
             deviance = deviance(found), aic = AIC(found), bic = BIC(found))
}

searches <- list(
  list("pima", "binomial", "type ~ npreg + glu + bp + skin + bmi + ped + age"),
  list("pima", "binomial", "type ~ (glu + bmi + ped + age)^2 + skin", keep = "skin + glu"),
  list("pima", "binomial", "type ~ cut(bp, c(0, 65, 78, 120)) * bmi + npreg + offset(glu / 30)"),
  list("pima", "binomial", "type ~ npreg + glu + bp + skin + poly(bmi, 2) + ped", counts = "age"),
  list("pima", "binomial", "cbind(npreg, age - 10 - npreg) ~ type * glu + bp + skin + bmi + ped"),
  list("pima", "poisson", "npreg ~ type * (glu + bmi) + bp + ped + offset(log(age))"),
  list("mtcars", "poisson", "hp ~ factor(cyl) * wt + qsec + am + drat + offset(log(disp))",
       keep = "am", weights = "gear"),
  list("penguins", "binomial", "sex ~ species * (body_mass_g + bill_depth_mm) + island + factor(year)")
)
steps <- NULL
for (case in searches) for (direction in c("forward", "backward", "stepwise")) {
  for (criterion in c("aic", "bic")) {
    steps <- rbind(steps, do.call(search, c(case, direction = direction, criterion = criterion)))
  }
}
write.csv(steps, "tests/reference/glm_steps.csv", row.names = FALSE)
