"""The options of `emulate` and `torch_backend`, and the policy that they ask for together."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from . import _capi
from ._capi import Error
from ._formats import Format, FormatLike, as_format, name_type, to_json
from ._policy import Policy, PolicyLike


class Options(TypedDict, total=False):
    """docs/python.md describes them."""

    dtype: "FormatLike | None"
    autocast: "FormatLike | None"
    via: Any
    format: "FormatLike | None"
    every_step: bool
    granularity: Literal["op", "primitive"] | None
    proxy: "Mapping[Any, FormatLike] | None"
    policy: "PolicyLike | None"
    recipe: str | None
    frozen: bool
    compare: bool
    explain: bool
    counters: bool
    histogram: bool
    absorption: bool
    history: int | None
    seed: int
    threads: int
    cpu: str
    device: Any
    wait: bool


@dataclass(frozen=True)
class Port:
    """What `dtype=` or `autocast=` asks for: the model sees `via`, and gets `format`."""

    format: Format
    via: str
    """`float16` or `bfloat16`."""
    is_autocast: bool

    @property
    def carrier(self) -> str:
        """The type that holds the format's values."""
        return "float32" if self.format._info["fits_f32"] else "float64"


def read_port(options: Options) -> Port | None:
    dtype, autocast, via = options.get("dtype"), options.get("autocast"), options.get("via")
    if dtype is not None and autocast is not None:
        raise Error("dtype= casts the parameters and autocast= keeps them in f32; give one of them")
    if dtype is None and autocast is None:
        if via is not None:
            raise Error("via= needs dtype= or autocast=")
        return None
    if options.get("format") is not None:
        raise Error(
            "format= would round every op in place of dtype= or autocast=; give one of them, or a "
            "policy for the ops that differ"
        )
    format = Format(autocast if dtype is None else dtype)
    if format.is_block:
        raise Error(
            f"{format.name} is a block format, so it cannot be a tensor's dtype; give it as "
            "format=, which rounds the inputs of contractions"
        )
    if via is None:
        via = Policy(options.get("policy"))._resolved["document"].get("via")
    if via is None:
        exponent = format.parameters.get("exponent")
        via = "bf16" if exponent and exponent.value >= 8 else "f16"
    names = {"f16": "float16", "half": "float16", "bf16": "bfloat16"}
    name = str(name_type(via)).removeprefix("torch.")
    if names.get(name, name) not in names.values():
        raise Error(f"via= is {via!r}; expected 'f16' or 'bf16'")
    return Port(format, names.get(name, name), dtype is None)


@dataclass(frozen=True)
class Resolved:
    """A policy, as the C API takes it, and what an exporter must know of it."""

    text: str
    proxies: set[str]
    has_rules: bool
    keeps: bool
    uses_edges: bool
    asks_for_linear: bool
    has_master_weights: bool


def resolve(options: Options, port: Port | None = None) -> Resolved:
    resolved = Policy(options.get("policy"))._resolved
    document, locations = dict(resolved["document"]), list(resolved["locations"])
    format, every_step = options.get("format"), options.get("every_step", False)
    if every_step and format is None:
        raise Error("every_step= needs format=")
    later = []
    if (recipe := options.get("recipe")) is not None:
        if not isinstance(recipe, str):
            raise Error("recipe= takes a name, such as 'te-nvfp4'; give a changed one as policy=")
        later.append(Policy.recipe(recipe)._resolved)
    if format is not None:
        answer = _capi.call("fmtPolicyFromFormat", to_json(as_format(format)), every_step)
        later.append(json.loads(answer))
    for last in later:
        document["rules"] = document["rules"] + last["document"]["rules"]
        locations += last["locations"]
    if granularity := options.get("granularity"):
        document["granularity"] = granularity

    proxy = options.get("proxy")
    if isinstance(proxy, str):
        raise Error("proxy= maps each type to a format, as in proxy={'f16': 'e6m9b31'}")
    proxies = [("proxy=", name_type(type), format) for type, format in (proxy or {}).items()]
    if port:
        proxies.append(("autocast=" if port.is_autocast else "dtype=", port.via, port.format))
    for option, type, format in proxies:
        more = Policy(proxy={type: format}).to_dict()["proxy"]
        twice = more.keys() & document["proxy"].keys()
        if twice and (option == "proxy=" or more[min(twice)] != document["proxy"][min(twice)]):
            raise Error(f"{option}: {min(twice)} already stands for a format in the policy")
        document["proxy"] = document["proxy"] | more

    text = to_json({"document": document, "locations": locations})
    whole, rules = Policy(document)._resolved, document["rules"]
    return Resolved(
        text,
        set(document["proxy"]),
        has_rules=bool(rules),
        keeps=any(rule.get("keep") for rule in rules),
        uses_edges=whole["uses_edges"],
        asks_for_linear=whole["asks_for_linear"],
        has_master_weights=any(rule.get("master_weights") for rule in rules),
    )
