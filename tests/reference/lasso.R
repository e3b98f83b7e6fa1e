# glmnet's answers on the shipped data. From the project's root: Rscript tests/reference/lasso.R
library(glmnet)

cars <- read.csv("datasets/mtcars.csv")
x <- as.matrix(cars[c("cyl", "disp", "hp", "drat", "wt", "qsec")])
responses <- c(gaussian = "mpg", binomial = "am", poisson = "carb")

answer <- function(family, penalty, l1_ratio, weighted, offset, intercept, standardize) {
  y <- cars[[responses[[family]]]]
  w <- if (weighted) cars$gear else rep(1, nrow(cars))
  shift <- offset * log(cars$gear)
  # glmnet divides a Gaussian response by its spread, and so its ridge penalty too.
  centre <- intercept * weighted.mean(y - shift, w)
  spread <- if (family == "gaussian") sqrt(weighted.mean((y - shift - centre)^2, w)) else 1
  stretch <- l1_ratio + spread * (1 - l1_ratio)
  fit <- function(...) {
    glmnet(x, y, family, weights = w, offset = if (offset) shift, intercept = intercept,
           standardize = standardize, alpha = l1_ratio / stretch, thresh = 1e-22, maxit = 1e8, ...)
  }
  found <- as.numeric(coef(fit(lambda = penalty * stretch)))
  data.frame(family, response = responses[[family]], penalty, l1_ratio, weighted, offset,
             intercept, standardize, top = fit(nlambda = 5)$lambda[1] / stretch,
             t(setNames(found, c("constant", colnames(x)))))
}

settings <- read.csv(text = "penalty,l1_ratio,weighted,offset,intercept,standardize
0.1,1,FALSE,FALSE,TRUE,TRUE
0.005,1,FALSE,FALSE,TRUE,TRUE
0.05,0.5,FALSE,FALSE,TRUE,TRUE
0.05,1,TRUE,TRUE,TRUE,TRUE
0.05,0.5,TRUE,TRUE,TRUE,TRUE
0.05,0.5,TRUE,FALSE,TRUE,FALSE
0.05,0.5,TRUE,FALSE,FALSE,TRUE
0.05,1,FALSE,TRUE,FALSE,FALSE")
cases <- merge(data.frame(family = names(responses)), settings)
answers <- do.call(rbind, do.call(Map, c(answer, cases)))
write.csv(answers, "tests/reference/lasso.csv", row.names = FALSE)

meat <- read.csv("datasets/tecator.csv")
spectra <- as.matrix(meat[startsWith(names(meat), "x_")])
path <- glmnet(spectra, meat$fat, lambda = c(1, 0.1, 0.01), thresh = 1e-24, maxit = 1e9)
write.csv(data.frame(penalty = path$lambda, t(as.matrix(path$beta))),
          "tests/reference/lasso_tecator.csv", row.names = FALSE)
