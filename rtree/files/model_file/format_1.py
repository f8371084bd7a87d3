"""The records of format 1 as those of format 2."""

from typing import Any

from rtree.formulas.contrasts import MAX_ORDERED_LEVELS, Contrast

# The fields that format 2 added, with the values that they have in an older fit.
ADDED: dict[str, dict[str, Any]] = {
    "ensemble": {"node_weights": None},
    "column": {"held_as": ""},
    "glm_coding": {"matrix": None},
    "glm": {"steps": (), "working_weights": None, "margin_means": None},
    "predictor": {"originals": (), "held_as": "", "withholds_levels": False, "other_level": None},
    "random_forest": {
        "oob_summary": None,
        "test_summary": None,
        "n_rows_withheld": 0,
        "left_r_stream_for": "",
    },
    "rpart": {"imported": False},
    "schema": {"file_format": {}},
}
# Fields that were renamed or, with None, that are gone because they never held anything.
RENAMED: dict[str, dict[str, str | None]] = {
    "random_forest": {"tree_weights": None, "test_track": "test_results"},
    "bagging": {"tree_weights": None, "cutoff": None},
    "boosting": {"cutoff": None},
    "glm": {"classes": "class_codes"},
}


def migrate(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    renamed = RENAMED.get(name, {})
    kept = {new: value for old, value in fields.items() if (new := renamed.get(old, old))}
    if kept.get("style") == "polynomial" and kept.get("width") in range(MAX_ORDERED_LEVELS):
        matrix, _ = Contrast("poly").coding([""] * int(kept["width"] + 1), True, name)
        kept |= {"style": "contrasts", "matrix": matrix}
    if "call" in fields:  # A fit. It reads its arguments from that text.
        kept |= {"given": None, "kept_summary": None}
    if "shown_digits" in fields:  # A single tree.
        kept |= {"whole_variables": (), "risk_table": None}
    if name == "bagging":
        kept["oob_errors"] = getattr(fields.get("oob"), "errors", None)
    return ADDED.get(name, {}) | kept
