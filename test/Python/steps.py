# RUN: %pytest %s
"""Block formats with steps, tiles and rows, and scales that are applied to sums."""

import functools
from fractions import Fraction

import compiled
import fmt_mlir as fm
import numpy as np
import pytest
import vendors
from emulated import Model
from exact import Format, random_values
from numpy.testing import assert_array_equal

rng = np.random.default_rng(18)
NF4 = np.float32(fm.Format("nf4").to_dict()["element"]["value"]["table"]["value"])
BUILT_IN = {
    "q8_0": vendors.q8_0,
    "q4_0": vendors.q4_0,
    "q4_1": vendors.q4_1,
    "nf4": functools.partial(vendors.nf4, table=NF4),
    "mx6": lambda x: vendors.shared_exponent(x, 4, True),
    "mx9": lambda x: vendors.shared_exponent(x, 7, True),
    "bfp8_b": lambda x: vendors.shared_exponent(x, 7, False),
    "bfp4_b": lambda x: vendors.shared_exponent(x, 3, False),
}


def get_format(recipe, product, role):
    return fm.Policy.recipe(recipe).to_dict()["rules"][product]["inputs"][role]


def round_on_both(cases):
    """Takes an array, a format and whether the sizes are dynamic, for each case."""
    model, rules = Model(), []
    for index, (x, format, is_dynamic) in enumerate(cases):
        value = model.argument(x, is_dynamic)
        type = model.types[value]
        model.result(
            model.op(f"arith.negf {value} : {type}", type, f"op{index}"),
            x.shape if is_dynamic else None,
        )
        rules.append({"match": {"name": f"op{index}"}, "inputs": format})
    results, sites = model.run(rules=rules)
    return [-each for each in results], sites


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_formats(name):
    ties = rng.integers(-64, 65, (3, 64)).astype("f4") / 8
    ties[0, :32] = 0
    arrays = [ties, random_values(rng, (5, 77)), random_values(rng, (2, 70), 20)]
    results, _ = round_on_both([(x, name, at == 2) for at, x in enumerate(arrays)])
    with np.errstate(all="ignore"):
        for x, result in zip(arrays, results, strict=True):
            assert_array_equal(result, BUILT_IN[name](x))


@pytest.mark.parametrize(
    ("name", "special", "expected"),
    [
        ("q8_0", np.inf, [np.nan] * 3),
        ("q4_0", np.inf, [np.inf, np.nan, np.nan]),
        ("q4_1", np.nan, [np.nan] * 3),
        ("nf4", -np.inf, [np.inf, np.nan, np.nan]),
        ("mx6", -np.inf, [-np.inf, 3, 0]),
        ("mx9", np.nan, [np.nan, 3, 0]),
        ("bfp8_b", np.inf, [np.inf, 0, 0]),
    ],
)
def test_special_values_follow_the_vendor(name, special, expected):
    assert_array_equal(fm.round(np.float32([special, 3, 1e-40]), name), expected)


def test_special_values_in_recipes():
    x = np.float32([[np.inf, 500, 0.3], [np.nan, 500, 0.3], [0, -0.0, 0]])
    rounded = fm.round(x, get_format("te-fp8-block", 0, "activation"))
    compiled.assert_same_bits(
        rounded, np.float32([[448, 448, 0.3125], [np.nan, 448, 0.3125], x[2]])
    )
    rounded = fm.round(x, get_format("torchao-rowwise", 0, "activation"))
    assert np.isnan(rounded[:2]).all() and not rounded[2].any()
    assert not fm.round(x[2], get_format("te-nvfp4", 0, "activation")).any()


def test_counts_say_what_was_lost():
    x = np.float32([[-8, 0, 0.25, 3, 7.9]])
    [result], sites = round_on_both([(x, "q4_0", False)])
    assert result.tolist() == [[-8, 0, 0, 3, 7]]
    assert sites.counts(format="q4_0") == [5, 1, 0, 1, 0, 2]
    assert sites.counts(role="scale") == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("tile", [(4, 8), (1, None), (3, 1)])
def test_tiles_and_rows_under_a_scale_rule(tile):
    block = "row" if tile[1] is None else list(tile)
    format = {"element": "f8E4M3FN", "scale": "f8E8M0FNU", "block": block}
    arrays = [random_values(rng, shape) + 0.01 for shape in ((12, 16), (7, 19), (7, 19))]
    results, _ = round_on_both([(x, format, at == 2) for at, x in enumerate(arrays)])
    for x, result in zip(arrays, results, strict=True):
        scale = vendors.power_below(vendors.over_tiles(x, tile)) / 256
        assert_array_equal(result, vendors.cast(x / scale, vendors.E4M3) * scale)


@pytest.mark.parametrize("order", ["product", "in_turn"])
def test_scales_are_applied_to_the_sum_of_each_block(order):
    a, b = random_values(rng, (3, 20)), random_values(rng, (20, 6))
    steps = {"scale": "max(amax, 1e-4) / 448", "element": "x * (1 / scale)"}
    row = {"element": "f8E4M3FN", "scale": "f32", "block": 8, "steps": steps}
    model = Model()
    # The tiles come first here, and their scale still comes last.
    inputs = [model.argument(x) for x in (a, b)]
    model.result(model.linalg("matmul", inputs, model.argument(np.zeros((3, 6), "f4")), "mm"))
    rule = {"inputs": [row | {"block": [2, 8]}, row], "accumulate": {"rescale": order}}
    [result], sites = model.run(rules=[{"match": {"op": "contraction"}} | rule])
    assert sites.having(role="accumulate")[0]["accumulator"]["rescale"]["value"] == order

    f32 = Format(8, 23, 127)
    scales = [np.maximum(vendors.over_tiles(x, (n, 8)), 1e-4) / 448 for x, n in ((a, 2), (b.T, 1))]
    qa, qb = (
        vendors.cast(x * (1 / d), vendors.E4M3) for x, d in zip((a, b.T), scales, strict=True)
    )
    for i, j in np.ndindex(3, 6):
        total = Fraction(0)
        for first in range(0, 20, 8):
            part = Fraction(0)
            for k in range(first, min(first + 8, 20)):
                part = f32(part + Fraction(float(qa[i, k] * qb[j, k])))
            tile, own = (Fraction(float(d)) for d in (scales[0][i, first], scales[1][j, first]))
            term = part * f32(tile * own) if order == "product" else f32(part * own) * tile
            total = f32(total + term)
        assert result[i, j] == total


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"steps": {"scale": "amx"}}, "step 'scale': unknown name 'amx'; did you mean 'amax'"),
        ({"steps": {"scale": "x"}}, "same for the whole block"),
        ({"steps": {"d": "scale"}}, "'d' depends on itself"),
        ({"steps": {"d": "max(amax 1)"}}, "expected ',' at '1\\)'"),
        ({"steps": {"d": "1 if amax else 2"}}, "expected a comparison"),
        ({"steps": {"d": "amax /"}}, "a number or a name at the end"),
        ({"steps": {"d": "(" * 99}}, "nest too deeply"),
        ({"steps": {"d": "past_amax"}}, "'past_amax' and 'history' need each other"),
        ({"steps": {"valeu": "element"}}, "nothing uses the step 'valeu'"),
        ({"steps": {"x": "1"}}, "that name is taken"),
        ({"scale_rule": "fit"}, "steps in place of a scale_rule"),
        ({"hadamard": "++-"}, "2, 4, 8"),
        ({"block": [4, 0]}, "or a tile such as"),
    ],
)
def test_errors(keys, message):
    with pytest.raises(fm.Error, match=message):
        fm.Format("q8_0", **keys)


@pytest.mark.parametrize("name", fm.lab.recipe()["recipes"])
def test_a_recipe_is_a_policy_file_with_provenance(name, tmp_path):
    policy = fm.Policy.recipe(name)
    policy.save(tmp_path / "copy.yaml")
    assert fm.Policy(tmp_path / "copy.yaml").to_dict() == policy.to_dict()
    assert fm.Policy(recipe=name).to_dict() == policy.to_dict() == fm.lab.recipe(name)
    for rule in policy.to_dict()["rules"]:
        for format in map(fm.Format, rule["inputs"].values()):
            assert all(
                x.provenance != "unstated" and x.source != "overridden"
                for x in format.parameters.values()
            )
