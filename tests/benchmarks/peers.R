# Times one of R's peers for speed.py. Prints the CPU seconds, then the answer.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2], stringsAsFactors = TRUE)
model <- as.formula(if (is.na(arguments[3]) || arguments[3] == "") "y ~ ." else arguments[3])

dropped <- function(fit) {
  steps <- step(fit, direction = "backward", k = log(nrow(data)), trace = 0)$anova$Step
  sapply(strsplit(substring(steps[-1], 3), ":"), function(parts) paste(sort(parts, method = "radix"), collapse = ":"))
}
subset_by_bic <- function(method) {
  path <- summary(leaps::regsubsets(model, data, nvmax = ncol(data), method = method))
  names(which(path$which[which.min(path$bic), -1]))
}
penalty <- function(...) {
  glmnet::cv.glmnet(as.matrix(data[names(data) != "y"]), data$y, nfolds = 10, ...)$lambda.min
}
tasks <- list(
  step = function() dropped(lm(model, data)),
  step_glm = function() dropped(glm(model, binomial, data)),
  leaps = function() subset_by_bic("backward"),
  exhaustive = function() subset_by_bic("exhaustive"),
  glmnet = function() penalty(alpha = 0),
  logistic_glmnet = function() penalty(alpha = 0, family = "binomial"),
  lasso = function() penalty(alpha = 1)
)

# Loading a package is not part of the work.
invisible(lapply(c("leaps", "glmnet"), loadNamespace))
times <- c()
while (sum(times) < 3) {
  times <- c(times, sum(system.time(answer <- tasks[[arguments[1]]]())[1:2]))
}
cat(median(times), answer, "\n")
