# Prognostic groups for the recurrence of breast cancer.
library(survival)
library(rpart)
library(rpart.plot)
library(partykit)
data(GBSG2, package = "TH.data")

km <- survfit(Surv(time, cens) ~ horTh, data = GBSG2) # text
plot(km, lty = 1:2, col = c("black", "red"), xlab = "Days", ylab = "Free of recurrence") # plot
survdiff(Surv(time, cens) ~ horTh, data = GBSG2) # text

set.seed(1994)
rows <- sample(nrow(GBSG2), 480) # value
train <- GBSG2[rows, ]
test <- GBSG2[-rows, ]
fit <- rpart(Surv(time, cens) ~ ., data = train, control = rpart.control(minbucket = 20, cp = 0.005)) # text
printcp(fit) # text
plotcp(fit) # plot
summary(fit, cp = 0.03) # text
fit$variable.importance # value
pruned <- prune(fit, cp = 0.02) # text
plot(pruned, uniform = TRUE, branch = 0.4, compress = TRUE, margin = 0.1) # plot
text(pruned, use.n = TRUE) # plot
rpart.plot(pruned, extra = 101) # plot
path.rpart(pruned, nodes = 3) # text
test$risk <- predict(pruned, newdata = test) # value
concordance(Surv(time, cens) ~ risk, data = test, reverse = TRUE) # text

train$leaf <- factor(pruned$where) # value
by.leaf <- survfit(Surv(time, cens) ~ leaf, data = train) # text
summary(by.leaf, times = c(365, 1095, 1825)) # text
plot(by.leaf, col = 1:5, mark.time = TRUE) # plot
survdiff(Surv(time, cens) ~ leaf, data = train) # text
party <- as.party(pruned) # text
plot(party) # plot
predict(party, newdata = test, type = "node") # value

train$leaf <- NULL
ct <- ctree(Surv(time, cens) ~ ., data = train) # text
plot(ct) # plot
width(ct) # value
depth(ct) # value
nodeids(ct, terminal = TRUE) # value
strucchange::sctest(ct, node = 1) # value
test$node <- predict(ct, newdata = test, type = "node") # value
predict(ct, newdata = test, type = "response") # value
table(predict(ct, type = "node"), train$cens) # value
survdiff(Surv(time, cens) ~ node, data = test) # text
loose <- ctree(Surv(time, cens) ~ ., data = train, control = ctree_control(alpha = 0.2, minbucket = 30, maxdepth = 3)) # text
plot(loose, gp = gpar(fontsize = 8), main = "A looser tree") # plot

cox <- coxph(Surv(time, cens) ~ horTh + pnodes + progrec + tsize, data = train) # text
summary(cox) # text
test$lp <- predict(cox, newdata = test, type = "lp") # value
concordance(Surv(time, cens) ~ lp, data = test, reverse = TRUE)$concordance # value
