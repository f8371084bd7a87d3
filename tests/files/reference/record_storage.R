# Writes files that show each way in which R stores a value. Run it from the project's root.

suppressMessages(library(rpart))
options(keep.source = FALSE)
path <- function(name) file.path("tests/files/reference/storage", name)
dir.create(path(""), showWarnings = FALSE)
marked <- function(bytes, encoding) `Encoding<-`(rawToChar(as.raw(bytes)), encoding)
classed <- function(values, class, ...) structure(values, class = class, ...)
frame_of <- function(..., n = 5L) classed(list(...), "data.frame", row.names = c(NA, -n))
with_options <- function(settings, value) {
  usual <- options(settings)
  on.exit(options(usual))
  value
}
# A fit carries some of rpart's own code, which is not ours to keep.
bare <- function(fit) `[[<-`(fit, "functions", NULL)

frame <- frame_of(
  down = 5:1,
  large = 3e9:(3e9 + 4),
  sorted = sort(c(3, 1, 2, 5, 4)),
  whole_text = as.character(c(5L, 100000L, NA, -1L, 0L)),
  number_text = as.character(c(1e5, 0.1 + 0.2, NA, NaN, -Inf)),
  fixed_text = with_options(list(scipen = 99, OutDec = ","), as.character(c(1e5, 1e-7, 1.5, 0, -2))),
  level = factor(c(5L, 100000L, 5L, NA, 5L)),
  na_level = addNA(factor(c("a", NA, "NA", "a", NA))),
  latin = c(marked(c(0x80, 0x35), "latin1"), marked(c(0x92, 0x81), "latin1"), "北京", "", "a \"\\\n"),
  number = c(NA, NaN, Inf, -0.125, 2^-1074),
  flag = c(TRUE, FALSE, NA, TRUE, TRUE)
)
saveRDS(frame, path("plain.rds"), compress = FALSE)
for (kind in c("bzip2", "xz", "zstd")) saveRDS(frame, path(paste0(kind, ".rds")), compress = kind)
saveRDS(frame, path("ascii.rds"), ascii = TRUE)
writeBin(serialize(frame, NULL, ascii = NA), path("hexadecimal.rds"))
writeBin(serialize(frame, NULL, xdr = FALSE), path("little_endian.rds"))
saveRDS(frame, path("version_2.rds"), version = 2)
save(frame, file = path("ascii.RData"), ascii = TRUE, compress = TRUE)

saveRDS(data.frame(text = rep(c("Köln", NA, "", marked(0x80, "latin1"), strrep("x", 300)), 1500)),
        path("long.rds"), compress = "xz")
saveRDS(data.frame(city = marked(c(0x4b, 0xf6, 0x6c, 0x6e), "unknown")), path("unmarked.rds"))
saveRDS(frame_of(id = 1:2e9, n = 2000000000L), path("huge_sequence.rds"))

two_to_53_and_1 <- readBin(as.raw(c(1, 0, 0, 0, 0, 0, 0x20, 0)), "double", endian = "little")
classes <- frame_of(
  n = 2L,
  id = classed(c(two_to_53_and_1, -0), "integer64"),
  clock = data.table::as.ITime(c("01:00:00", NA)),
  day = data.table::as.IDate(c("2024-02-29", NA)),
  span = lubridate::dminutes(c(90, NA)),
  answer = classed(c(1, 99), c("haven_labelled_spss", "haven_labelled"), na_values = 99),
  as_is = I(c(1.5, 2)),
  words = matrix(c("a", "b", "c", "d"), 2),
  inner = data.frame(x = 1:2)
)
period <- frame_of(n = 1L, wait = lubridate::period(days = 2, seconds = 5))
endless <- data.frame(until = as.Date(Inf))
listed <- data.frame(items = I(list(1, 2)))
save(classes, period, endless, listed, file = path("classes.RData"))

# Our own compiled code, with each kind of constant: shared calls, formulas and inner functions.
compiled <- compiler::cmpfun(function(x, ..., k = c(a = 1)) {
  for (i in x) if (i > 1) x <- lapply(x, function(v) switch(v, a = , b = v + 1i, stats::sd(v)))
  list(y ~ x, quote(f(x)), x[, 1])
})
body <- call("f", y ~ x, structure(pairlist(1), note = "a"))
with_attributes <- compiler::compile(call("g", body, body))
circle <- new.env()
circle$self <- circle
delayedAssign("later", 1 + 1, assign.env = circle)
circle$dots <- (function(...) environment())(1, 2)
others <- list(sum, `if`, asNamespace("stats"), as.environment("package:stats"), baseenv(), emptyenv(),
               as.raw(1:3), 1i, expression(a), new("externalptr"), 1:2e9,
               setClass("Point", representation(x = "numeric"))(x = 1))
tree <- bare(do.call(rpart, list(Species ~ ., iris)))
tree$call[[1]] <- compiled
suppressWarnings(save(compiled, with_attributes, circle, others, tree, frame,
                      file = path("code.RData"), compress = "xz"))

rows <- data.frame(y = rep(c(0, 1), c(40, 20)), hours = 1:60, from = as.Date("2024-01-01"),
                   a = as.POSIXct("2024-01-01", tz = "UTC"),
                   g = addNA(factor(rep(c("a", "NA", NA), each = 20))),
                   price = rep(c(marked(c(0x80, 0x35), "latin1"), "b"), c(40, 20)))
rows <- transform(rows, b = a + 3600 * hours, midnight = a + 86400 * hours, to = from + hours,
                  wait = as.difftime(hours, units = "hours"))
formulas <- list(
  times = y ~ as.numeric(b - a), duration = y ~ wait, duration_term = y ~ as.numeric(wait),
  dates = y ~ as.numeric(to - from), seconds = y ~ as.numeric(midnight), hours = y ~ hours,
  na_level = y ~ g, add_na = y ~ addNA(g), latin = y ~ price
)
fits <- lapply(formulas, function(formula) bare(rpart(formula, rows, xval = 0)))
predicted <- as.data.frame(lapply(fits, predict, rows))
bits <- bare(rpart(y ~ id, transform(rows, id = hours * 2^-1060), xval = 0))
save(list = c(names(fits), "rows", "predicted", "bits"), envir = list2env(fits),
     file = path("models.RData"), compress = "xz")
