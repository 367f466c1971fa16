# RUN: %pytest %s
"""Blame and tune on .mlir files and JAX functions."""

import inspect
import itertools
import json
import multiprocessing
import pickle
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import distributed
import fmt_mlir as fm
import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from choices import check_keeping
from flax import nnx

sys.path.append(str(Path(__file__).parents[1] / "Inputs"))
from programs import Generator

FORMATS = ["f6E3M2FN", "mxfp8_e4m3", "bf16"]


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype("f4")


def guilty_line(function):
    lines, first = inspect.getsourcelines(function)
    [offset] = (at for at, text in enumerate(lines) if "# guilty" in text)
    return f"{__file__}:{first + offset}"


def error_of(function, args, **options):
    emulated = fm.emulate(function, compare=True, **options)
    emulated(*args)
    return emulated.report.error


def mlp(weights, x):
    for number, w in enumerate(weights):
        with jax.named_scope(f"layer{number}"):
            x = jnp.tanh(x @ w)
    return x


def make_mlp(seed, depth=3):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([8, 32, 64], depth + 1)
    weights = [
        normal([seed, at], m, n) * np.float32(rng.uniform(0.3, 2) / m**0.5)
        for at, (m, n) in enumerate(itertools.pairwise(sizes))
    ]
    return weights, normal(seed, rng.choice([8, 32]), sizes[0])


# Trials


@pytest.mark.filterwarnings("ignore::fmt_mlir.EmulationWarning")
@pytest.mark.parametrize("first", [0, 12])
def test_a_trial_of_random_programs_has_the_bits_of_its_policy(first, tmp_path):
    programs = Generator()
    for seed in range(first, first + 12):
        programs.add_program(seed)
    (path := tmp_path / "programs.mlir").write_text(str(programs))
    # A site's random bits follow its number, which differs between policies.
    rules = json.loads(json.dumps(programs.rules).replace("stochastic", "odd"))

    def call(model):
        return list(model(*programs.arguments).values())

    check_keeping(path, call, trials=2, policy={"rules": rules})


def attend(weights, x):
    q, k = x @ weights[0], jax.nn.gelu(x @ weights[1]) * 0.3
    scores = jnp.where(jnp.tri(len(x), dtype=bool), q @ k.T, jnp.finfo(x.dtype).min)
    with jax.named_scope("mix"):
        return (jax.nn.softmax(scores) @ x).astype(jnp.float32).mean()


@pytest.mark.parametrize(
    "options",
    [
        {"dtype": "e5m5b15"},
        {"format": "f8E5M2"},
        {"format": "bf16", "every_step": True},
        {"format": "nvfp4"},
    ],
    ids=str,
)
def test_a_trial_of_a_step_has_the_bits_of_its_policy(options):
    args = [normal(0, 20, 20) / 4, normal(1, 20, 20) / 4], normal(2, 9, 20)
    first, *others = check_keeping(
        jax.value_and_grad(attend), lambda f: jax.tree.leaves(f(*args)), trials=2, **options
    )
    assert any((first[-1] != other[-1]).any() for other in others)


# Blame


def rotary(positions, x):
    frequencies = 2.0 ** -jnp.arange(8, dtype=jnp.float32)
    angles = positions.astype(x.dtype)[:, None] * frequencies.astype(x.dtype)  # guilty
    turned = x * jnp.cos(angles)
    return turned + jnp.roll(x, 1, 1) * jnp.sin(angles)


def update(w, g):
    new = w - 1e-4 * g  # guilty
    change = new - w
    return change * 8


def long_sum(x):
    squares = x * x
    total = squares.sum()  # guilty
    return total / 2


WEIGHTS = np.float32((1 + abs(normal(0, 500))).astype(ml_dtypes.bfloat16))
INCIDENTS = [
    (rotary, (np.arange(4096, dtype="i4"), normal(0, 4096, 8)), {"dtype": "bf16"}),
    (update, (WEIGHTS, normal(1, 500)), {"dtype": "bf16"}),
    (long_sum, (normal(2, 10_000),), {"format": "bf16", "every_step": True}),
]


@pytest.mark.parametrize(("function", "args", "options"), INCIDENTS)
def test_the_guilty_line_comes_first_and_is_the_cure(function, args, options):
    found = fm.blame(function, args, max_error=0.02, **options)
    assert found.error == pytest.approx(error_of(function, args, **options), rel=1e-9)
    assert found.error > 0.3
    first, second, *_ = found.entries
    assert first.location == guilty_line(function) and first.measured
    assert first.alone > 0.3 and second.alone < 0.02 and first.without < 0.02
    [rule] = found.policy.to_dict()["rules"]
    assert rule == {"match": {"line": [Path(first.location).name]}, "keep": True}
    cured = error_of(function, args, policy=found.policy, **options)
    assert found.policy_error == pytest.approx(cured, rel=1e-9) and found.met
    assert cured == pytest.approx(first.without, rel=1e-9)


@pytest.mark.parametrize("by", ["line", "layer", "site"])
def test_a_cure_keeps_nothing_that_it_need_not(by):
    args = make_mlp(0)
    budget = error_of(mlp, args, dtype="bf16") / 2
    found = fm.blame(mlp, args, dtype="bf16", by=by, max_error=budget)
    assert found.met and found.policy_error <= budget
    alone = [entry.alone for entry in found.entries]
    assert alone == sorted(alone, reverse=True)
    names = {entry.name for entry in found.entries}
    assert {"x", "weights[1]"} <= names and ("layer1" in names) == (by == "layer")
    rules = found.policy.to_dict()["rules"]
    for at, rule in enumerate(rules):
        [key] = rule["match"].keys() - {"op"}
        items = rule["match"][key]
        if by == "layer" and key == "name" and rule["match"].get("op") != ["argument"]:
            continue  # The top level is one layer, with many names.
        for item in [items] if isinstance(items, str) else items:
            rest = [] if item == items else [each for each in items if each != item]
            fewer = [rule | {"match": rule["match"] | {key: rest}}] if rest else []
            policy = {"rules": [*rules[:at], *fewer, *rules[at + 1 :]]}
            assert error_of(mlp, args, dtype="bf16", policy=policy) > budget


def test_a_cure_comes_before_the_users_rules(tmp_path):
    function, args, _ = INCIDENTS[2]
    own = {"rules": [{"inputs": "f16", "accumulate": {"format": "bf16", "product": "f16"}}]}
    found = fm.blame(function, args, policy=own, max_error=0.01)
    for name in "cure.yaml", "cure.json":
        found.policy.save(tmp_path / name)
        assert fm.Policy(tmp_path / name).to_dict() == found.policy.to_dict()
    assert 'inputs: "f16"' in str(found.policy)
    assert 0 < error_of(function, args, policy=tmp_path / "cure.yaml") < 0.01


def test_among_many_sites_the_leaders_are_measured(tmp_path):
    lines = ['func.func @main(%v0: tensor<4xf32> loc("x")) -> tensor<4xf32> {']
    lines += ["%one = arith.constant dense<1.0> : tensor<4xf32>"]
    lines += ["%big = arith.constant dense<512.0> : tensor<4xf32>"]
    for at in range(500):
        op, other = {333: ("addf", "big"), 334: ("subf", "big")}.get(at, ("mulf", "one"))
        lines.append(f'%v{at + 1} = arith.{op} %v{at}, %{other} : tensor<4xf32> loc("op{at}")')
    (path := tmp_path / "chain.mlir").write_text(
        "\n".join([*lines, "return %v500 : tensor<4xf32> }"])
    )
    policy = {"rules": [{"match": {"op": "elementwise"}, "result": "bf16"}]}
    found = fm.blame(
        path, [np.float32([1.1, 0.7, 1.3, 0.9])], policy=policy, by="site", max_error=0.01
    )
    assert found.entries[0].name == "op333" and found.entries[0].measured
    assert len(found.entries) == 500 and not found.entries[-1].measured
    assert found.to_dict()["trials"] < 500 and found.met
    found.save(tmp_path / "page.html")
    assert '">~' in (tmp_path / "page.html").read_text()


def test_metrics_and_batches():
    weights, x = make_mlp(1)
    calls = [(weights, x), (weights, 3 * x[:5])]
    pairs = [(jax.jit(mlp)(*each), fm.emulate(mlp, format="f8E5M2")(*each)) for each in calls]
    expected, actual = (np.concatenate(side, dtype="f8") for side in zip(*pairs, strict=True))

    def measure(metric):
        named = [{"weights": weights, "x": calls[1][1]}]
        return fm.blame(mlp, calls[0], batches=named, format="f8E5M2", metric=metric).error

    assert measure("norm") == pytest.approx(
        np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    )
    p, q = (np.exp(each) / np.exp(each).sum(1, keepdims=True) for each in (expected, actual))
    assert measure("kl") == pytest.approx((p * np.log(p / q)).sum(1).mean())
    worst = np.mean([abs(b - a).max() for a, b in pairs])
    assert measure(lambda a, b: abs(b - a).max()) == pytest.approx(worst)


def test_overflows_tie_in_program_order():
    def twice(x):
        y = x * 1000  # guilty
        return (y * 4) / 4000

    found = fm.blame(twice, [np.float32([100, 1])], dtype="f16", max_error=0.01)
    assert found.error == np.inf == found.entries[1].alone
    assert found.entries[0].location == guilty_line(twice)
    assert found.policy_error < 0.01


def test_a_module_of_flax():
    model = nnx.Linear(8, 4, rngs=nnx.Rngs(0))
    found = fm.blame(model, [normal(0, 3, 8)], dtype="bf16")
    assert found.error == pytest.approx(error_of(model, [normal(0, 3, 8)], dtype="bf16"))
    with pytest.raises(fm.Error, match="changes its module's state"):
        fm.blame(nnx.BatchNorm(8, rngs=nnx.Rngs(0)), [normal(0, 3, 8)], dtype="bf16")


# Tune


def try_every_mix(weights, x):
    """The bits and error of each, from NumPy and `fm.round`. Blocks run along the sum."""

    def store(array, format):
        if format != "mxfp8_e4m3":
            return fm.round(array, format), array.size * fm.Format(format).width
        return rounders(array), 8 * (array.size + len(array) * -(-array.shape[1] // 32))

    rounders = fm.emulate(
        lambda a: a * 1, policy={"rules": [{"match": {"op": "argument"}, "result": "mxfp8_e4m3"}]}
    )
    exact, states, elements = np.asarray(mlp(weights, x), "f8"), [(x, 0)], 0
    for w in weights:
        elements += w.size + states[0][0].size
        stored = [store(w.T.copy(), format) for format in FORMATS]
        states = [
            (np.tanh(np.asarray(left) @ np.asarray(right).T), bits + more + most)
            for value, bits in states
            for left, more in (store(value, format) for format in FORMATS)
            for right, most in stored
        ]
    return np.array(
        [(bits / elements, np.linalg.norm(y - exact) / np.linalg.norm(exact)) for y, bits in states]
    )


@pytest.mark.parametrize("seed", range(4))
def test_tune_is_near_the_best_of_all_mixes(seed):
    args = make_mlp(seed, depth=3 + seed % 2)
    bits, errors = try_every_mix(*args).T
    for quantile in 0.05, 0.4:
        budget = np.quantile(errors, quantile)
        tuned = fm.tune(mlp, args, formats=FORMATS, max_error=budget)
        assert tuned.error <= budget and tuned.bits <= 1.05 * bits[errors <= budget].min()
        assert np.isclose(bits, tuned.bits).any()
    tuned = fm.tune(mlp, args, formats=FORMATS, max_bits=10)
    assert tuned.bits <= 10 and tuned.error <= 1.05 * errors[bits <= 10].min()


def test_each_point_of_the_frontier_is_its_policys(tmp_path):
    args, other = make_mlp(5, depth=2), normal(9, 4, make_mlp(5, depth=2)[1].shape[1])
    formats = ["nvfp4", "mxfp8_e4m3", "e5m6b15"]
    tuned = fm.tune(mlp, args, formats=formats, max_bits=7, held_out=[(args[0], other)])
    assert len(tuned.frontier) > 3 and tuned.bits in [point.bits for point in tuned.frontier]
    for better, point in itertools.pairwise(tuned.frontier):
        assert better.bits < point.bits and better.error > point.error
    for point in tuned.frontier[::3]:
        assert point.error == pytest.approx(error_of(mlp, args, policy=point.policy), rel=1e-9)
    tuned.save(tmp_path / "tuned.yaml")
    held_out = error_of(mlp, (args[0], other), policy=tmp_path / "tuned.yaml")
    assert tuned.held_out_error == pytest.approx(held_out, rel=1e-9)
    assert pickle.loads(pickle.dumps(tuned)).bits == tuned.bits
    assert "<svg" in tuned._forms["html"] and "chosen" in repr(tuned)


def test_a_match_selects_the_ops():
    tuned = fm.tune(mlp, make_mlp(0), formats=["f16"], max_bits=16, match={"module": "layer1"})
    emulated = fm.emulate(mlp, policy=tuned.policy)
    emulated(*make_mlp(0))
    assert {site.name for site in emulated.report.sites} == {"jit(mlp)/layer1/dot_general"}


@pytest.mark.parametrize(("budget", "bits"), [({"max_error": 1e-9}, 16), ({"max_bits": 2}, 8)])
def test_a_budget_that_cannot_be_met_gives_the_nearest_point(budget, bits):
    with pytest.warns(fm.EmulationWarning, match="cannot be met; the nearest point"):
        tuned = fm.tune(mlp, make_mlp(0), formats=["f8E5M2", "f16"], **budget)
    assert not tuned.met and tuned.bits == bits


def test_results_that_are_not_finite_give_a_warning():
    big = np.full((4, 4), 1e4, "f4")
    with pytest.warns(fm.EmulationWarning, match="no mix within the budget gives finite"):
        assert not fm.tune(jnp.dot, [big, big], formats=["f8E4M3FN"], max_bits=8).met
    with pytest.warns(fm.EmulationWarning, match="the reference has 16 infinite or NaN"):
        fm.blame(jnp.log, [-big], dtype="f16")


# Long searches


@pytest.fixture(params=["processes", "dask"])
def executor(request):
    if request.param == "processes":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool
        return
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client.get_executor()


def test_an_executor_gives_the_same(executor):
    weights, x = make_mlp(2, depth=2)
    submitted, submit = [], executor.submit
    executor.submit = lambda *args: submitted.append(1) or submit(*args)
    common = {"batches": [(weights, x * 2)], "metric": lambda a, b: abs(a - b).mean()}
    for search, options in [
        (fm.blame, {"format": "e5m3b15:rounding=stochastic", "max_error": 0.01}),
        (fm.tune, {"formats": FORMATS[1:], "max_bits": 12}),
    ]:
        here, there = (
            search(
                lambda *args: mlp(*args), (weights, x), executor=each, **common, **options
            ).to_dict()
            for each in (None, executor)
        )
        assert here == there
    assert submitted


@pytest.mark.parametrize(
    ("search", "options"),
    [
        (fm.blame, {"dtype": "bf16", "max_error": 1e-4}),
        (fm.tune, {"formats": FORMATS, "max_bits": 9}),
    ],
)
def test_ctrl_c_keeps_the_best_so_far(search, options):
    count = itertools.count()

    def metric(expected, actual):
        if next(count) == 9:
            raise KeyboardInterrupt
        return np.linalg.norm(actual - expected) / np.linalg.norm(expected)

    with pytest.warns(fm.EmulationWarning, match="interrupted after 8 trials"):
        found = search(mlp, make_mlp(0), metric=metric, **options)
    assert not found.complete and found.met and found.policy
    if search is fm.blame:
        assert sum(entry.measured for entry in found.entries) == 3


@pytest.mark.parametrize(
    ("search", "options", "message"),
    [
        (fm.blame, {}, "nothing in the model is rounded"),
        (fm.blame, {"dtype": "f16", "by": "lines"}, "line"),
        (fm.blame, {"dtype": "f16", "metric": "mse"}, "expected 'norm', 'kl'"),
        (fm.blame, {"dtype": "f16", "max_error": -1}, "negative"),
        (fm.blame, {"dtype": "f16", "metric": np.subtract}, "must give one number"),
        (fm.blame, {"dtype": "f16", "executor": 4}, "Executor"),
        (fm.tune, {"formats": ["f16"]}, "one budget"),
        (fm.tune, {"formats": [], "max_bits": 8}, "formats to choose from"),
        (fm.tune, {"formats": "f16", "max_bits": 8}, "takes a list"),
        (fm.tune, {"formats": ["f16"], "max_bits": 8, "match": {"module": "none"}}, "no op"),
        (fm.tune, {"formats": ["f16"], "max_bits": 8, "match": {"op": "return"}}, "operands"),
    ],
)
def test_mistakes(search, options, message):
    with warnings.catch_warnings(action="ignore"), pytest.raises(fm.Error, match=message):
        search(mlp, make_mlp(0), **options)


def test_a_verdict_points_to_blame_unless_something_overflowed():
    def get_verdict(function, args, options):
        emulated = fm.emulate(function, compare=True, **options)
        emulated(*args)
        return emulated.report.verdict

    assert "fm.blame" in get_verdict(*INCIDENTS[0])
    assert "fm.blame" not in get_verdict(long_sum, [np.float32([300])], {"dtype": "f16"})


def test_a_sweep_names_the_least_error():
    found = fm.sweep(long_sum, [normal(0, 9) + 5], format="f16", vary={"mantissa": [3, 12, 7]})
    assert found.best.parameters == {"mantissa": 3}
    assert found.least_error.parameters == {"mantissa": 12}
