# RUN: %pytest %s
"""The terms that sums lose, beside NumPy in the real type."""

import fmt_mlir as fm
import jax.numpy as jnp
import numpy as np
import pytest

RNG = np.random.default_rng(0)
X, Y = (RNG.normal(size=(2, 3000)) * 2.0 ** RNG.integers(-14, 8, (2, 3000))).astype("f2")
X[:50] = Y[25:75] = 0


def count(a, b):
    """Takes terms that f64 holds, with their sum."""
    a, b = np.float64(a), np.float64(b)
    total = np.float16(a + b)
    return np.sum((a != 0) & (b != 0) & ((total == np.float16(a)) | (total == np.float16(b))))


def run(function, *args, **options):
    """Also checks that the option changes nothing else."""
    args = [np.float32(each) for each in args]
    plain, counting = (fm.emulate(function, absorption=x, **options) for x in (False, True))
    result = counting(*args)
    np.testing.assert_array_equal(result, plain(*args))
    assert "absorbed" not in plain.report.totals
    for site, other in zip(counting.report.sites, plain.report.sites, strict=True):
        assert site.counts.items() > other.counts.items() and site.name == other.name
    assert counting.report.origins == plain.report.origins
    return counting.report, result


@pytest.mark.parametrize(
    "options", [{"dtype": "f16"}, {"format": "f16"}, {"format": "f16", "every_step": True}], ids=str
)
def test_sums_and_differences(options):
    report, _ = run(lambda x, y: jnp.stack([x + y, x - y, x * y]), X, Y, **options)
    found = {x.name.rpartition("/")[2]: n for x in report.sites if (n := x.counts["absorbed"])}
    assert found == {"add": count(X, Y), "sub": count(X, -Y)}
    total = (report + report).totals["absorbed"]
    assert total == 2 * sum(found.values()) == 2 * report.to_dict()["totals"]["absorbed"]
    assert f"{total // 2:,} sums absorbed a term" in report.verdict


def test_each_step_of_a_dot_product():
    x, y = np.float16(RNG.uniform(0, 2, (2, 5000)))
    running, expected = np.float16(0), 0
    for term in np.float64(x) * y:
        expected += count(running, term)
        running = np.float16(running + term)
    report, result = run(jnp.dot, x, y, format="f16", every_step=True)
    assert result == running and report.totals["absorbed"] == expected > 1000
    assert ("lost a term" in " ".join(report.verdict.split())) == (expected > 2500)


def test_stochastic_rounding_counts_what_it_really_lost():
    ones = np.ones(4000)
    report, result = run(jnp.add, ones, ones * 2.0**-12, format="f16:rounding=stochastic")
    assert 2800 < report.totals["absorbed"] == np.sum(result == 1) < 3200


def test_a_unit_keeps_its_own_count():
    rule = {"inputs": "f16", "accumulate": {"unit": "h100", "format": "f32"}}
    report, _ = run(jnp.dot, X, Y, policy={"rules": [rule]})
    assert sum(site.get("cut_terms", 0) for site in report.to_dict()["sites"]) > 0
    assert report.totals["absorbed"] == 0


def test_it_needs_counters():
    with pytest.raises(fm.Error, match="absorption=True needs counters"):
        fm.emulate(jnp.add, absorption=True, counters=False)
