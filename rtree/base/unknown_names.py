"""What to say when a script asks for a name that rtree does not have."""

from collections.abc import Collection

from rtree.base.messages import suggest

# Well-known R functions, by their spelling here, and what does their job.
ALTERNATIVES = {
    "ranger": "randomForest(..., seed=...)",
    "varimp": "varImpPlot, or randomForest(..., importance=True) for permutation importance",
    "gpar": 'a dict, as in gp={"fontsize": 8}',
    "J48": "c45",
    "C5_0": "c45",
    "ada": "boosting",
    "xgboost": "the xgboost package",
    "svm": "sklearn.svm",
    "glmnet": "sklearn.linear_model",
    "cv_glmnet": "sklearn.linear_model",
    "knn": 'train(method="knn")',
    "naiveBayes": "sklearn.naive_bayes",
    "lda": "sklearn.discriminant_analysis",
    "kmeans": "sklearn.cluster",
    "prcomp": "sklearn.decomposition",
    "regsubsets": "step",
    "aov": "anova(lm(...))",
    "pR2": "1 - fit.deviance / fit.null_deviance, which is McFadden's",
    "bptest": "statsmodels.stats.diagnostic.het_breuschpagan",
    "ncvTest": "statsmodels.stats.diagnostic.het_breuschpagan",
    "durbinWatsonTest": "statsmodels.stats.stattools.durbin_watson",
    "qqnorm": "plot(fit, which=2), or scipy.stats.probplot",
    "SMOTE": "upSample, or the imbalanced-learn package",
    "ROSE": "upSample, or the imbalanced-learn package",
    "rfe": "rfcv",
    "cv_glm": "cross_validate",
    "CrossTable": "table, with prop_table and addmargins",
    "proportions": "prop_table",
    "partial": "partialPlot",
    "vip": "varImpPlot",
    "saveRDS": "save",
    "read_table": "read_csv(file, sep=...)",
    "read_delim": "read_csv",
    "read_csv2": "read_csv",
    "write_csv": "frame.to_csv(path, index=False)",
    "library": "no call: every function is already in rtree",
    "data_frame": "pandas.DataFrame",
    "factor": 'column.astype("category"), or factor(x) inside a formula',
    "as_factor": 'column.astype("category"), or factor(x) inside a formula',
    "relevel": "column.cat.reorder_categories, or relevel(x, ref) inside a formula",
    "levels": "column.cat.categories",
    "ifelse": "numpy.where",
    "cut": "pandas.cut",
    "cor": "frame.corr(numeric_only=True)",
    "str": "frame.info()",
    "head": "frame.head()",
    "nrow": "len(frame)",
    "which_max": "column.idxmax()",
    "which_min": "column.idxmin()",
    "complete_cases": "frame.notna().all(axis=1)",
    "model_matrix": "formulaic.model_matrix",
    "as_formula": "the text itself",
    "par": "matplotlib.pyplot.subplots, and pass each Axes as ax=",
}


def describe_unknown(name: str, known: Collection[str]) -> str:
    if name in ALTERNATIVES:
        return f"rtree has no {name}(). Use {ALTERNATIVES[name]}."
    return f"rtree has no {name!r}.{suggest(name, known)}"
