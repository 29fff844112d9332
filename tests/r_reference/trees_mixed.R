# Writes trees_mixed.json: rpart and gbm on simulated tables, with and without factors and gaps.
# Run it in this folder with Rscript.
suppressMessages({ library(rpart); library(gbm); library(jsonlite) })

simulate <- function(n, factors, gaps, classes) {
  a <- rnorm(n)
  x <- round(data.frame(a = a, b = a + rnorm(n), c = runif(n), d = rnorm(n) - a), 3)
  y <- 2 * a + x$b * x$c + rnorm(n)
  if (factors) {
    x$six <- factor(letters[pmax(1, pmin(6, round(3.5 + a + rnorm(n))))])
    x$four <- factor(sample(letters[1:4], n, replace = TRUE))
    x$ranked <- ordered(letters[pmax(1, pmin(5, round(3 + x$b)))])
    y <- y + c(2, -1, 3, 0, -3, 1)[x$six] + 2 * (x$four == "b")
  }
  if (gaps) for (name in names(x)) x[[name]][runif(n) < 0.1] <- NA
  x$y <- if (classes == 0) round(y, 3) else cut(rank(y), classes, letters[1:classes])
  x
}

designs <- expand.grid(factors = c(FALSE, TRUE), gaps = c(FALSE, TRUE), classes = c(0, 2, 3))
cases <- lapply(seq_len(nrow(designs)), function(seed) {
  set.seed(seed)
  design <- designs[seed, ]
  x <- simulate(260, design$factors, design$gaps, design$classes)
  for (name in c("a", "b")) x[[name]][200 + sample(60, 8)] <- NA  # the test rows always have gaps
  train <- x[1:200, ]; test <- x[201:260, ]
  tree <- rpart(y ~ ., train)
  case <- c(design, list(n_train = 200, table = as.list(x)))
  case$rpart <- unname(predict(tree, test, type = if (design$classes) "class" else "vector"))
  if (design$classes == 0) {
    boosted <- gbm(y ~ ., data = train, distribution = "gaussian", n.trees = 60, bag.fraction = 1)
    case$gbm <- predict(boosted, test, n.trees = 60)
  }
  case
})
write_json(cases, "trees_mixed.json", digits = NA, auto_unbox = TRUE, na = "null")
