import copy
import dataclasses
import gzip
import json
import pickle
import random
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import rtree as rt
from rtree.files.model_file import container
from rtree.files.model_file.blocks import BlockReader, BlockWriter
from rtree.files.model_file.documents import to_document
from rtree.models.single_tree import TreeFit
from rtree.trees.structure import LEVELS, LINEAR
from tests.files.fits import (
    CLASSES,
    IN_FORMAT_1,
    OF_ROWS,
    RECIPES,
    customers,
    fit_of,
    predictions,
    record_fields,
)

REFERENCE = Path(__file__).parent / "reference"
FORMAT_1 = REFERENCE / "format_1"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.rtree"


def saved_and_loaded(fit, path, rows=False):
    rt.save(fit, path, rows=rows)
    return rt.load(path)


def assert_same(one, other):
    assert type(one) is type(other) or isinstance(one, np.generic)
    if isinstance(one, np.ndarray):
        assert (one.dtype, one.shape) == (other.dtype, other.shape)
        for field in one.dtype.names or [...]:
            assert one[field].tobytes() == other[field].tobytes()
    elif dataclasses.is_dataclass(one):
        for field in dataclasses.fields(one):
            assert_same(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, dict):
        assert_same(tuple(one.items()), tuple(other.items()))
    elif isinstance(one, tuple):
        for pair in zip(one, other, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(one, other)


@pytest.mark.parametrize("name", RECIPES)
def test_a_loaded_fit_is_the_fit_without_its_rows(name, path):
    fit = fit_of(name)
    loaded = saved_and_loaded(fit, path)
    assert loaded.training is None
    assert_same(fit.without_rows(), loaded)
    assert_same(fit.without_training(), saved_and_loaded(fit, path, rows=True))
    np.testing.assert_array_equal(predictions(loaded), predictions(fit))
    assert repr(loaded) == repr(fit)
    assert str(loaded.summary())
    if isinstance(fit, TreeFit):
        assert repr(loaded.prune(alpha=0.02)) == repr(fit.prune(alpha=0.02))
    for again in (pickle.loads(pickle.dumps(fit)), copy.deepcopy(fit)):
        np.testing.assert_array_equal(predictions(again), predictions(fit))


@pytest.mark.parametrize("name", ["rpart", "c45", "forest", "boosting", "glm"])
def test_a_loaded_fit_remembers_dropped_rows_and_plots(name, path):
    fit = RECIPES[name](customers().assign(churn=lambda data: data.churn.mask(data.index < 3)))
    loaded = saved_and_loaded(fit, path)
    assert repr(loaded) == repr(fit)
    texts = [[text.get_text() for text in rt.plot(each).texts] for each in (fit, loaded)]
    assert texts[0] == texts[1]


def test_a_forest_keeps_everything_that_was_asked_for(path):
    data = customers().dropna()
    x, y = data.drop(columns=["churn", "spend"]), data["churn"]
    forests = [
        rt.randomForest(x, y, xtest=x[:9], ytest=y[:9], localImp=True, proximity=True, ntree=4),
        rt.randomForest(x, ntree=4, importance=True, keep_inbag=True, keep_forest=True),
        rt.combine(fit_of("forest"), rt.randomForest(CLASSES, data=customers()[:100], ntree=2)),
    ]
    for forest in forests:
        assert_same(forest.without_training(), saved_and_loaded(forest, path, rows=True))
        assert repr(saved_and_loaded(forest, path)) == repr(forest)


def test_a_loaded_forest_grows_on(path):
    loaded = saved_and_loaded(fit_of("forest"), path)
    grown = rt.grow(loaded, 3, data=customers())
    np.testing.assert_array_equal(predictions(grown), predictions(rt.grow(fit_of("forest"), 3)))


@pytest.mark.parametrize("name", RECIPES)
def test_the_file_holds_no_training_predictors(name, path):
    secrets = np.random.default_rng(1).uniform(size=len(customers()))
    data = customers().assign(minutes=customers().minutes + secrets)
    rt.save(RECIPES[name](data.set_axis([f"customer {n}" for n in data.index])), path)
    content = path.read_bytes()
    assert b"customer " not in content
    # C4.5 and ctree cut at a value that occurs.
    n_cuts = fit_of(name).tree.n_nodes if name.startswith(("c45", "ctree")) else 0
    assert sum(value.tobytes() in content for value in data.minutes.dropna().to_numpy()) <= n_cuts


@pytest.mark.parametrize(
    "file",
    sorted(REFERENCE.glob("format_*/*.rtree")),
    ids=lambda file: f"{file.parent.name}-{file.stem}",
)
def test_files_of_every_format_load_for_good(file, path):
    expected = json.loads(gzip.decompress((file.parent / "predictions.json.gz").read_bytes()))
    fit = rt.load(file)
    for own in fit, saved_and_loaded(fit, path, rows=file.stem in OF_ROWS):
        np.testing.assert_allclose(predictions(own), expected[file.stem], rtol=1e-12)
        assert repr(own) == repr(fit)
        assert str(own.summary()) == str(fit.summary())


def test_format_1_files_keep_their_results_by_row():
    forest, bagging = (rt.load(FORMAT_1 / f"{name}.rtree") for name in ("forest", "bagging"))
    for old, new in (forest, fit_of("forest")), (bagging, fit_of("bagging")):
        np.testing.assert_array_equal(old.predict(type="prob"), new.predict(type="prob"))
        assert old.err_rate.equals(new.err_rate)
    assert forest.y.tolist() == customers()["churn"].tolist()
    assert rt.grow(forest, 2, data=customers()).err_rate.equals(
        rt.grow(fit_of("forest"), 2).err_rate
    )


def test_records_change_only_with_the_format():
    """A new learner may add records. Those that are pinned stay as they are."""
    path = REFERENCE / f"format_{container.FORMAT}" / "records.json"
    pinned, fields = json.loads(path.read_text()), record_fields()
    assert {name: fields.get(name) for name in pinned} == pinned, (
        "Users' files hold these fields. Raise FORMAT, convert older records when loading, and "
        "add a folder of files in the new format."
    )


@pytest.mark.parametrize(
    "array",
    [
        np.array([0.0, -0.0, 3.0]),
        np.array([np.nan, np.inf, 1e308, 5e-324]),
        np.array([[1.0, 2.0], [3.0, 65535.0]]).T,
        np.array([-(2**63), 2**63 - 1]),
        np.array([2**64 - 1], np.uint64),
        np.array([-1, 200], np.int32),
        np.array([True, False]),
        np.zeros((3, 0)),
    ],
)
def test_narrowing_is_exact(array):
    writer = BlockWriter()
    description = writer.add(array)
    content = memoryview(b"".join(block.tobytes() for block in writer.blocks))
    assert_same(array, BlockReader(content, 10**6).take(**description))


def test_every_truncation_and_every_changed_byte_is_noticed(path):
    content = (FORMAT_1 / "id3.rtree").read_bytes()
    for at in [*range(40), *range(40, len(content), 37), len(content) - 1]:
        path.write_bytes(content[:at])
        with pytest.raises(rt.FileError, match="truncated"):
            rt.load(path)
        path.write_bytes(content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :])
        with pytest.raises((rt.FileError, rt.LimitError)):
            rt.load(path)
    path.write_bytes(content + b"\n")
    with pytest.raises(rt.FileError, match="too many"):
        rt.load(path)


def test_other_files_and_objects_are_named(path):
    path.write_bytes(pickle.dumps([1, 2, 3]))
    with pytest.raises(rt.FileError, match="not an rtree model file"):
        rt.load(path)
    path.write_bytes(container.PREFIX.pack(container.MAGIC, container.FORMAT + 1, 0, 0))
    with pytest.raises(rt.FileError, match="from a newer rtree"):
        rt.load(path)
    with pytest.raises(rt.FileError, match=r"No such file|not f(ou|i)nd"):
        rt.load(path.with_name("absent"))
    with pytest.raises(rt.UnknownArgumentError, match="takes a fitted model first"):
        rt.save(str(path), fit_of("id3"))


def test_sizes_are_refused_before_they_are_allocated(path):
    path.write_bytes(container.PREFIX.pack(container.MAGIC, 1, 10, 2**50))
    with pytest.raises(rt.LimitError, match="max_bytes"):
        rt.load(path)
    with pytest.raises(rt.LimitError, match="the limit is 1,000"):
        rt.load(FORMAT_1 / "forest.rtree", max_bytes=1000)
    for length, error in ((10**12, rt.LimitError), (10**9, rt.FileError)):
        array = {"array": "float64", "shape": [length], "stored": ["uint8"]}
        container.write_container(path, array, [])
        with pytest.raises(error):
            rt.load(path)


# From here on the checksums are right, as they would be after an edit with a tool.


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"record": "os.system", "fields": {}}, "unknown record"),
        ({"record": "tree", "fields": {}}, "usual fields"),
        (
            {
                "record": "glm",
                "fields": {
                    "family": {"record": "glm_family", "fields": {"name": "exec", "link": "log"}}
                },
            },
            "cannot have",
        ),
        (
            {
                "record": "glm",
                "fields": {
                    "family": {"record": "glm_family", "fields": {"name": 1, "link": "log"}}
                },
            },
            "wrong type",
        ),
        ({"array": "object", "shape": [0], "stored": ["uint8"]}, "unknown type"),
        (json.loads("[" * 50 + "]" * 50), "nested too deeply"),
        ("text", "holds no fit"),
    ],
)
def test_only_known_records_are_built(path, document, message):
    container.write_container(path, document, [])
    with pytest.raises(rt.FileError, match=message):
        rt.load(path)


@pytest.mark.parametrize(
    ("name", "kind", "field", "value"),
    [
        ("rpart", None, "first_child", 0),
        ("rpart", None, "first_child", 10**6),
        ("rpart", None, "first_child", 3),
        ("rpart", None, "variable", 6),
        ("rpart", None, "variable", -1),
        ("rpart", None, "fallback", 2),
        ("rpart", None, "n_children", 1),
        ("rpart", None, "kind", 7),
        ("rpart", None, "kind", LEVELS),
        ("c45", LEVELS, "start", -1),
        ("c45", LEVELS, "start", 10**6),
        ("oblique_tree", LINEAR, "variable", 2**31 - 1),
        ("forest", None, "fallback", -1),
        ("forest", 0, "cut", 2),
        ("forest", 0, "cut", np.nan),
        ("forest_thresholds", None, "variable", 4),
        ("forest_thresholds", None, "kind", 2),
        ("forest_thresholds", None, "fallback", 2),
        ("forest_thresholds", 0, "variable", 60_000),
        ("forest_thresholds", 0, "first_child", 5),
    ],
)
def test_a_wrong_index_never_reaches_a_kernel(path, name, kind, field, value):
    fit = rt.load(FORMAT_1 / f"{name}.rtree")
    nodes = fit.ensemble.packed.nodes if name.startswith("forest") else fit.tree.nodes
    nodes[field][0 if kind is None else np.flatnonzero(nodes["kind"] == kind)[0]] = value
    container.write_container(path, *to_document(fit))
    with pytest.raises(rt.FileError, match="is damaged"):
        rt.load(path)


def places(node):
    """Yield each container in a JSON document with each of its keys."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


def load_and_use(seed, path):
    """Edit a file at random. It must be refused, or else give a fit that works."""
    rng = random.Random(seed)
    document, blocks = to_document(rt.load(FORMAT_1 / f"{rng.choice(IN_FORMAT_1)}.rtree"))
    blocks = [block.copy() for block in blocks]  # Shared contrasts are read-only.
    blocks = [block.copy() for block in blocks]
    if rng.random() < 0.5:
        block = rng.choice([block for block in blocks if len(block)])
        extremes = [np.nan, np.inf, -1e308] if block.dtype.kind == "f" else [100, 127, 255]
        block[rng.randrange(len(block))] = np.array(rng.choice([-2, -1, 0, 1, 2, 5, *extremes]))
    else:
        node, key = rng.choice(list(places(document)))
        other, other_key = rng.choice(list(places(document)))
        values = [None, True, -1, 0, 1, 7, 2**40, 0.5, "", "factor", "a(", [], {"float": "nan"}]
        node[key] = rng.choice([*values, copy.deepcopy(other[other_key])])
    container.write_container(path, document, blocks)
    try:
        fit = rt.load(path)
    except rt.RtreeError:
        return False
    uses = [repr, rt.summary, predictions]
    if isinstance(fit, TreeFit):
        uses += [rt.rpart_rules, lambda fit: repr(fit.prune(alpha=0.01))]
    for use in uses:
        with suppress(rt.RtreeError), warnings.catch_warnings(action="ignore"):
            use(fit)
    return True


def test_edited_files_are_refused_or_work(path):
    n_loaded = sum(load_and_use(seed, path) for seed in range(150))
    assert 20 < n_loaded < 130


@pytest.mark.parametrize("seed", [1001628, 1003198, 1003592])
def test_importances_and_cuts_edited_to_nan_still_print(seed, path):
    assert load_and_use(seed, path)
