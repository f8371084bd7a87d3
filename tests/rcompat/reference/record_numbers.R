# Records R's sums, number formats and collation.
# From the project's root: Rscript tests/rcompat/reference/record_numbers.R
set.seed(1)
spread <- function(n) rnorm(n) * 10^sample(-3:3, n, TRUE)

sums <- lapply(c(2, 3, sample(4:40, 58, TRUE)), function(n) {
  x <- spread(n)
  list(x = x, sum = sum(x), cumsum = cumsum(x), mean = mean(x), var = var(x))
})
whole_means <- lapply(1:20, function(i) {
  x <- sample(1e9, 7)
  list(x = x, mean = mean(x))
})

vectors <- c(
  list(1e5, 1e-4, 123456, 0, 99999, 99999.5, -99999, 1e-300, c(1e308, 1), c(-1e-5, 1), 1e15, 0.1 + 0.2),
  lapply(1:250, function(i) signif(spread(sample(4, 1)) * 10^sample(-4:6, 1), sample(9, 1)))
)
formats <- lapply(vectors, function(x) {
  digits <- sample(c(3, 4, 5, 7, 15), 1)
  nsmall <- sample(c(0, 0, 2, 7), 1)
  list(x = I(x), digits = digits, nsmall = nsmall, text = I(format(x, digits = digits, nsmall = nsmall)))
})

near_ties <- (1:999 + 0.5) / 1000
others <- c(spread(200), 0, 1e308, 1.23456e-300, 123456789012345678)
rounding <- list(
  near_ties = list(signif = signif(near_ties, 3), round = round(near_ties, 3)),
  others = list(x = others, signif = signif(others, 4), round = round(others, 2))
)

icuSetCollate(locale = "en_US")
ascii <- intToUtf8(32:126, multiple = TRUE)
words <- unique(c(ascii, replicate(300, paste(sample(c("a", "A", "b", "B", "1", " ", "_", "."), 3, TRUE), collapse = ""))))
accented <- c("Łódź", "Lodz", "lody", "Øre", "ore", "Straße", "Strasse", "Strast", "École", "ecole", "zèbre", "男", "女", "Ω", "<=50K")

file <- gzfile("tests/rcompat/reference/numbers.json.gz", "w")
writeLines(jsonlite::toJSON(list(
  sums = sums, whole_means = whole_means, formats = formats, rounding = rounding,
  collated = list(sort(words), sort(accented))
), digits = I(17), auto_unbox = TRUE), file)
close(file)
