# What R makes of each expression. From the project's root: Rscript tests/reference/expressions.R
library(splines)
invisible(Sys.setlocale("LC_COLLATE", "C"))
options(contrasts = c("contr.treatment", "contr.treatment"))  # ordered factors too, as here

set.seed(1)
n <- 86
rows <- data.frame(
  x = round(runif(n, 1, 9), 2), z = round(rnorm(n), 3), k = sample(c(3, 4, 5, 10), n, TRUE),
  count = rpois(n, 6), flag = runif(n) < 0.4, town = sample(c("Bern", "Chur", "Sion"), n, TRUE),
  size = sample(c("small", "medium", "large"), n, TRUE), rank = sample(c("low", "mid", "high"), n, TRUE),
  gap = round(runif(n, 1, 5), 2), word = sample(c("no", "yes"), n, TRUE), maybe = runif(n) < 0.5,
  zeros = round(pmax(rnorm(n, -0.3), 0), 2), day = as.Date("2020-01-01") + sample(900, n)
)
rows$y <- round(with(rows, sin(x) + z + (town == "Chur") + rnorm(n)), 3)
rows$gap[c(2, seq(10, n, 9))] <- NA
rows$word[c(3, seq(11, n, 13))] <- NA
rows$maybe[c(4, 30, 41)] <- NA
rows$y[c(15, 44)] <- NA
write.csv(rows, "tests/reference/expression_rows.csv", row.names = FALSE, na = "")
rows$size <- factor(rows$size, c("small", "medium", "large"))
rows$rank <- ordered(rows$rank, c("low", "mid", "high"))

lines <- function(text) trimws(strsplit(trimws(text), "[;\n]")[[1]])

# Fitted to all but the first six rows, and asked to predict those.
carried <- lines('
log(x); log(x, 2); log(x, base = 3); floor(log(10^k, 10)); log2(x); log10(x); log1p(x); exp(z); expm1(z)
sqrt(x); abs(z); sign(z); floor(z); ceiling(z); trunc(3 * z); round(x); round(x, 1); round(z, digits = 2)
round(count / 2); round(17 * x, -1); sin(x); cos(pi * x); tan(z); sinh(z); cosh(z); tanh(z); atan(z)
asin(x / 10); acos(x / 10); asinh(z); atanh(x / 10); log(gap); sqrt(gap + x)
exp(x > 3); sqrt(2 * flag); log1p(flag); sin(maybe); abs(-flag); exp(gap > 3)
I(x^2); I(-x^2); I(2^-z); I(2^z^2); I(x / k * z); I(x - z - k * 2); I(count %% 3); I(z %% 0.7); I(-count %% 4)
I(z %/% 0.5); I(2 * count %/% 3); I(count %% 5 %% 2); I(flag + maybe); I(-flag); I(gap^0 + x); I(x * 1e-2 + 2L)
I(x > 4); I(k == 4); I(k != 4); I(x <= k); I(gap > 3); I(flag == TRUE); I(flag == 1); I(maybe != flag)
I(!flag); I(!maybe); I(!k == 4); I(flag & x > 3 | z > 1); I(maybe & flag); I(maybe | flag); I(gap > 3 | x > 5)
I(zeros & flag); I(!zeros); I(town == "Bern"); I(word == "yes"); I(word != "yes"); I(town > "Bern")
I(size == "large"); I(rank > "low"); I(rank <= "mid"); I("mid" < rank); I(factor(k) == 4); I(factor(k) == "10")
I(factor(flag) == "TRUE"); I(ordered(k, levels = c(10, 5, 4, 3)) > 5); I(factor(k, labels = 1:4) == 3)
I(factor(town, labels = c("c", "b", "a")) == "a"); I(ordered(size) >= "medium"); I(as.ordered(k) < 5)
I(factor(rank) > "low"); I(factor(town, c("Sion", "Bern", "Chur"), ordered = TRUE) > "Sion")
I(k %in% c(3, 5)); I(count %in% 3:6); I(count %in% 6:3); I((count - 5) %in% -1:1)
I(count %in% (2 * -1:3)); I(count %in% (9 - 1:3)); I(count %in% (1:3)^2); I(town %in% c("Bern", "Sion"))
I(word %in% "yes"); I(word %in% c("no", NA)); I(gap %in% NA); I(size %in% c("small", "large")); I(!k %in% 4)
I(factor(k, labels = 4:1) %in% 3:4); I(count %in% seq(0, 20, 2)); I(count %in% seq(from = 1, to = 9, by = 4))
is.na(gap); is.na(word); I(!is.na(maybe)); is.na(factor(word)); is.na(gap + x); is.na(log(z))
ifelse(is.na(gap), 0, gap); ifelse(flag, x, z); ifelse(z > 0, log(z), 0); ifelse(z > 0, log(z), NA)
ifelse(x > 3, "far", "near"); ifelse(x > 3, town, NA); ifelse(maybe, "a", "b"); ifelse(gap > 2, 1, 0)
ifelse(is.na(word), "none", word); ifelse(flag, gap, x); ifelse(x > 3, flag, NA); factor(ifelse(flag, "a", k))
ifelse(x > 6, "c", ifelse(x > 3, "b", "a")); ifelse(flag, as.character(size), "other"); ifelse(zeros, x, 1)
pmin(x, 5); pmax(x, k, 4); pmin(gap, x); pmax(gap, x, na.rm = TRUE); pmax(flag, z); cbind(x, z); cbind(flag, gap)
as.numeric(flag); as.numeric(maybe); as.double(count); as.integer(3 * z); as.logical(zeros); as.character(k)
as.numeric(as.character(factor(k))); as.numeric(as.character(factor(town, labels = c(7, 2, 30))))
as.numeric(day); I(day > "2021-01-01"); log(as.numeric(day)); I(as.character(flag) == "TRUE")
town; size; rank; flag; maybe; word; factor(k); as.factor(k); ordered(k); factor(flag); factor(word); factor(size)
factor(k, levels = c(10, 3, 5, 4)); factor(k, c("5", "4", "3", "10", "99")); factor(k, labels = c("d", "c", "b", "a"))
factor(k, labels = c("a", "a", "b", "c")); factor(factor(k, labels = 4:1), levels = 1:4); factor(gap > 3)
factor(factor(k, c(10, 5, 4, 3)), labels = c("a", "b", "c", "d")); factor(round(x / 3)); factor(k / 10)
relevel(size, "large"); relevel(size, 2); relevel(factor(k), ref = "5"); relevel(factor(word), "yes")
relevel(factor(k, labels = c("a", "b", "c", "d")), "c"); relevel(factor(town, c("Sion", "Chur", "Bern")), 3)
relevel(relevel(size, "large"), "medium"); relevel(cut(x, c(0, 3, 6, 9)), "(3,6]")
interaction(town, flag); interaction(size, word); interaction(factor(k, c(10, 5, 4, 3)), flag, drop = TRUE)
I(interaction(factor(flag, labels = c("n", "y")), town, sep = "_") == "y_Bern")
C(size, contr.sum); C(size, contr.sum(3)); C(size, contr.helmert); C(factor(k), contr.helmert(4))
C(rank, contr.poly); C(factor(k), contr.poly(4)); C(factor(k), contr.treatment(4)); C(size, contr.treatment(3, base = 2))
C(size, cbind(c(1, -1, 0), c(1, 1, -2))); 0 + C(size, contr.sum); C(size, contr.sum) * x
cut(x, c(0, 3, 6, 9)); cut(x, c(9, 0, 4)); cut(count, c(0, 4, 7, 20), NULL, TRUE); cut(k, c(3, 5, 10), NULL, TRUE, FALSE)
cut(k, c(3, 4, 11), right = FALSE); cut(x, c(0, 5, 9), c("lo", "hi")); cut(gap, c(-Inf, 2, 4, Inf))
cut(x, seq(0, 9, 3), labels = FALSE); cut(x, seq(0, 9, length.out = 3)); I(cut(x, c(0, 3.14159, 9)) == "(0,3.14]")
I(cut(x, c(0, 3, 6, 9), ordered_result = TRUE) > "(0,3]"); I(cut(k, c(3, 4, 10), include.lowest = TRUE) == "[3,4]")
scale(x); scale(gap); scale(x, center = FALSE); scale(x, scale = FALSE); scale(x, center = 1); scale(cbind(x, gap))
poly(x, 3); poly(x, degree = 2); poly(x); poly(z, 3, raw = TRUE); poly(gap, 2, raw = TRUE); poly(log(x), 2)
poly(x, z, degree = 2); poly(x, z, count, degree = 2); poly(x, z, degree = 3, raw = TRUE); poly(cbind(x, z), degree = 2)
bs(x); bs(x, 5); bs(z, df = 6, degree = 2); bs(x, knots = c(3, 6)); bs(x, degree = 1, knots = 4); bs(gap, 4)
0 + bs(x, df = 5, intercept = TRUE); bs(x, df = 5, Boundary.knots = c(0, 10)); bs(x, 4, Boundary.knots = c(2, 8))
ns(x); ns(x, 3); ns(z, df = 4); ns(x, knots = c(3, 6)); ns(gap, 2); 0 + ns(x, 4, intercept = TRUE); ns(day, 2)
ns(x, df = 3, Boundary.knots = c(2, 8)); ns(zeros, 3); ns(zeros, 4); bs(zeros, 5); bs(zeros, 6)
x + offset(z); x + offset(log(gap)); x + offset(z) + offset(-k); town * x; size / x; x %in% size; (x + z + flag)^2
word * gap; x * (z > 0); 0 + size + flag; size:flag + size
')

# R would learn these again from the new rows. Here they are remembered, so the first six rows stay
# among the training rows, and their fitted values are the answer.
remembered <- lines('
I(x - mean(x)); I(x / sd(x)); I(x / var(x)); I(x > median(x)); I(x / max(x)); I(x - min(x)); I(x / sum(x))
I(gap - mean(gap, na.rm = TRUE)); ifelse(is.na(gap), median(gap, na.rm = TRUE), gap); I(x * mean(flag))
I(x > quantile(x, 0.25)); I(gap > quantile(gap, probs = 0.7, na.rm = TRUE)); I(scale(x)^2); log(x / mean(x))
cut(x, 3); cut(count, 4, right = FALSE); cut(gap, 2); cut(x, quantile(x), include.lowest = TRUE)
cut(x, quantile(x, 0:3 / 3), include.lowest = TRUE, labels = FALSE); as.numeric(day - min(day))
ns(x, knots = quantile(x, c(0.3, 0.6))); I(scale(log(x)) * z); scale(x, 2, 3); scale(x, FALSE)
')

# R has an answer for each of these, and it is not worth imitating. They must be refused.
refused <- lines('
I(x > quantile(x)[2]); poly(x, 2)[, 1]; I(x - x[1]); I(count %in% 1:3^2); I(count %in% 2^1:3); x - offset(z)
as.numeric(size); as.integer(factor(k)); ifelse(flag, size, 0); cbind(size, x); log(z); sqrt(z); I(z^0.5)
I(zeros / zeros * x); cut(x, c(2, 5, 8)); factor(k, levels = c(3, 4)); factor(k, labels = "k"); factor(k, exclude = 4)
I(x * c(1, 2)); I(cbind(x, z) * c(1, 2)); I(k == "4"); I(x * (flag && z > 0)); I(x * ifelse(TRUE, z, 0))
I(x - mean(x, 0.1)); I(x / max(x, 20)); I(x * var(x, z)); I(x > quantile(x, 0.3, type = 1)); C(size, contr.sum, 1)
C(size, sum); bs(x, df = 2); interaction(town, flag, lex.order = TRUE); relevel(factor(k), 3); rank(x)
')

answer <- function(right, kind) {
  training <- if (kind == "carried") rows[-(1:6), ] else rows
  fit <- suppressWarnings(lm(as.formula(paste("y ~", right)), training, na.action = na.exclude))
  # R's factor(labels=) fails on a few rows, so all are predicted.
  predicted <- switch(kind, carried = suppressWarnings(predict(fit, rows)), fitted(fit))[1:6]
  numbers <- function(values) paste(sprintf("%.11g", values), collapse = " ")
  data.frame(right, kind, nobs = nobs(fit), rss = numbers(deviance(fit)),
             coefficients = numbers(coef(fit)), predicted = numbers(predicted))
}
answers <- c(lapply(carried, answer, "carried"), lapply(remembered, answer, "remembered"),
             lapply(refused, answer, "refused"))
write.csv(do.call(rbind, answers), "tests/reference/expressions.csv", row.names = FALSE)
