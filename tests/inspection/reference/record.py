"""Record shap's values: ``python -m tests.inspection.reference.record``, with shap installed."""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks.shap_trees import as_shap_model
from tests.inspection.reference.models import MODELS, churn, rows_to_explain


def explainer_of(name, fit):
    import shap  # not above, because pytest imports this file

    if name != "glm":
        return shap.TreeExplainer(as_shap_model(fit), feature_perturbation="tree_path_dependent")
    rows = shap.maskers.Independent(churn()[list(fit.schema.names)], max_samples=len(churn()))
    return shap.LinearExplainer((fit.estimates[1:], fit.estimates[0]), rows)


def record():
    recorded = {"version": version("shap")}
    for name, make in MODELS.items():
        fit = make()
        explainer = explainer_of(name, fit)
        values = explainer.shap_values(rows_to_explain(name)[list(fit.schema.names)].to_numpy())
        baseline = np.ravel(explainer.expected_value)[0]
        recorded[name] = {"baseline": float(baseline), "values": values.tolist()}
    Path(__file__).with_name("shap.json").write_text(json.dumps(recorded) + "\n")


if __name__ == "__main__":
    record()
