# Times one of R's peers for speed.py. Prints the seconds, then the answer.
arguments <- commandArgs(trailingOnly = TRUE)
data <- read.csv(arguments[2], stringsAsFactors = TRUE)
model <- as.formula(if (is.na(arguments[3]) || arguments[3] == "") "y ~ ." else arguments[3])

tasks <- list(
  step = function() {
    steps <- step(lm(model, data), direction = "backward", k = log(nrow(data)), trace = 0)$anova$Step
    sapply(strsplit(substring(steps[-1], 3), ":"), function(parts) paste(sort(parts, method = "radix"), collapse = ":"))
  },
  leaps = function() {
    path <- summary(leaps::regsubsets(model, data, nvmax = ncol(data), method = "backward"))
    names(which(path$which[which.min(path$bic), -1]))
  },
  glmnet = function() {
    x <- as.matrix(data[names(data) != "y"])
    glmnet::cv.glmnet(x, data$y, alpha = 0, nlambda = 100, nfolds = 10)$lambda.min
  }
)

# Loading a package is not part of the work.
if (arguments[1] != "step") invisible(loadNamespace(arguments[1]))
times <- c()
while (sum(times) < 3) {
  times <- c(times, system.time(answer <- tasks[[arguments[1]]]())[["elapsed"]])
}
cat(median(times), answer, "\n")
