# glmnet with a penalty.factor of 0. From the project's root: Rscript tests/reference/kept.R
library(glmnet)

cars <- read.csv("datasets/mtcars.csv")
x <- as.matrix(cars[c("cyl", "disp", "hp", "drat", "wt", "qsec")])
factors <- c(1, 1, 0, 0, 1, 1)
responses <- c(gaussian = "mpg", binomial = "am", poisson = "carb")

answer <- function(family, model, penalty, l1_ratio, intercept, standardize) {
  y <- cars[[responses[[family]]]]
  w <- cars$gear / mean(cars$gear)
  spread <- if (family == "gaussian") sqrt(weighted.mean((y - intercept * weighted.mean(y, w))^2, w)) else 1
  stretch <- l1_ratio + spread * (1 - l1_ratio)
  # glmnet scales the factors to a mean of one.
  lambda <- penalty * stretch * mean(factors) / if (model == "ridge") sum(w) else 1
  fit <- glmnet(x, y, family, weights = w, intercept = intercept, standardize = standardize,
                alpha = l1_ratio / stretch, lambda = lambda, penalty.factor = factors,
                thresh = 1e-22, maxit = 1e8)
  data.frame(family, response = responses[[family]], model, penalty, l1_ratio, intercept, standardize,
             t(setNames(as.numeric(coef(fit)), c("constant", colnames(x)))))
}

settings <- read.csv(text = "model,penalty,l1_ratio,intercept,standardize
lasso,0.03,1,TRUE,TRUE
lasso,0.03,0.5,TRUE,FALSE
lasso,0.03,0.5,FALSE,TRUE
ridge,3,0,TRUE,TRUE
ridge,3,0,FALSE,TRUE
ridge,3,0,TRUE,FALSE")
cases <- merge(data.frame(family = names(responses)), settings)
write.csv(do.call(rbind, do.call(Map, c(answer, cases))), "tests/reference/kept.csv", row.names = FALSE)
