# REQUIRES: torch
# RUN: %torch_pytest %s
"""A transformers decoder under `dtype=`: `generate`, caches, sizes, names and methods."""

import copy

import fmt_mlir as fm
import pytest
import torch
import transformers
from torch_measures import WIDE, error


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.fixture(scope="module")
def llama():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "vocab_size": 64}
    config = transformers.LlamaConfig(
        **sizes,
        num_attention_heads=2,
        num_key_value_heads=1,
        eos_token_id=None,
        initializer_range=0.5,
    )
    return transformers.LlamaForCausalLM(config).eval()


def test_generate_is_emulated_and_compiles_twice(llama):
    half, real = fm.emulate(llama, dtype="f16"), copy.deepcopy(llama).half()
    for length in 5, 9:
        ids = torch.randint(64, (1, length))
        settings = {"max_new_tokens": 6, "output_logits": True, "return_dict_in_generate": True}
        ours, theirs = half.generate(ids, **settings), real.generate(ids, **settings)
        assert torch.equal(ours.sequences, theirs.sequences)
        logits = torch.stack(ours.logits)
        assert torch.equal(logits, logits.half().float())
        assert error(logits, torch.stack(theirs.logits)) < 0.01
    assert len(half._engine.programs) == 2 and len(half.history) == 2


def test_one_program_takes_any_batch_and_length(llama):
    close = fm.emulate(llama, dtype="e8m20b127")
    for shape in (2, 5), (3, 6), (4, 4), (5, 2):
        ids = torch.randint(64, shape)
        with torch.no_grad():
            ours, theirs = (each(ids, use_cache=False).logits for each in (close, llama))
        assert error(ours, theirs) < 1e-4
    assert len(close._engine.programs) == 2


def test_beams_are_compared_by_their_tokens(llama):
    close = fm.emulate(llama, dtype="e8m20b127", compare=True)
    for batch in 1, 2:
        ids = torch.randint(64, (batch, 4))
        close.generate(ids, max_new_tokens=3, num_beams=2)
        assert close.report.verdict.startswith("Usable: the results are integers")


def test_a_cache_can_be_passed_back(llama):
    half, ids = fm.emulate(llama, dtype=WIDE, compare=True), torch.randint(64, (1, 6))
    with torch.no_grad():
        cache = half(ids[:, :3]).past_key_values
        steps = [half(ids[:, at : at + 1], past_key_values=cache).logits for at in (3, 4, 5)]
        assert cache.get_seq_length() == 6 and cache.layers[0].keys.dtype == torch.float32
        assert 0 < half.report.error < 0.02
        assert error(torch.cat(steps, 1), half(ids).logits[:, 3:]) < 0.01


def test_names_follow_the_modules(llama):
    ids, backend = (
        torch.randint(64, (1, 4)),
        fm.torch_backend(format="bf16", granularity="primitive"),
    )
    half = fm.emulate(llama, dtype="bf16")
    with torch.no_grad():
        half(ids), torch.compile(llama, backend=backend)(ids)
    for report in half.report, backend.report:
        names = {site.name for site in report.sites}
        assert {"forward/model.layers.0.self_attn/mul", "model.norm.weight"} <= names
        assert not any("args" in name or "import" in name for name in names)
    old = {"rules": [{"match": {"name": "forward/args.0.model.layers.0.mlp*"}, "result": "f16"}]}
    backend = fm.torch_backend(policy=old)
    with torch.no_grad():
        torch.compile(llama, backend=backend)(ids)
    assert {site.name.split("/")[1][:18] for site in backend.report.sites} == {"model.layers.0.mlp"}


def test_a_method_of_a_compiled_module_is_not_silent(llama):
    compiled = torch.compile(llama, backend=fm.torch_backend(format="f4E2M1FN"))
    with pytest.warns(fm.EmulationWarning, match=r"generate\(\) ran without emulation"):
        compiled.generate(torch.tensor([[3, 4]]), max_new_tokens=1)


def test_parts_and_methods_are_emulated(llama, tmp_path):
    half, x = fm.emulate(llama, dtype="e5m2b15"), torch.randn(1, 16)
    for y in half.model.layers[0].mlp(x), half.get_output_embeddings()(x):
        assert y.any() and torch.equal(y, fm.round(y, "e5m2b15"))
    assert len(half.history) == 2 and half.config is llama.config and half.eval() is half
    half.save_pretrained(tmp_path)
    saved = transformers.LlamaForCausalLM.from_pretrained(tmp_path)
    torch.testing.assert_close(saved.state_dict(), half.state_dict(), rtol=0, atol=0)
