"""Which op of a model gets which format."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _capi
from ._formats import to_json

PolicyLike: TypeAlias = "Policy | str | os.PathLike[str] | Mapping[str, Any]"


class Policy:
    """A policy file, or its keys as a mapping or as keywords.

        Policy("fp8.yaml")
        Policy(rules=[{"match": {"op": "contraction"}, "inputs": "f8E4M3FN"}])

    Every file is read at once, so a policy can be sent to other machines.
    """

    def __init__(self, source: "PolicyLike | None" = None, /, **keys: Any) -> None:
        self._resolved: dict[str, Any]
        if source is not None and keys:
            raise TypeError("give a policy either as one argument or as keywords")
        if isinstance(source, Policy):
            self._resolved = source._resolved
        elif isinstance(source, str | os.PathLike):
            self._resolved = json.loads(_capi.call("fmtPolicyRead", os.fspath(source), None))
        else:
            self._resolved = json.loads(_capi.call("fmtPolicyRead", "", to_json(source or keys)))
            count = len(self._resolved["locations"])
            self._resolved["locations"] = [f"rules[{index}]" for index in range(count)]

    @classmethod
    def recipe(cls, name: str) -> "Policy":
        """What `recipe=name` stands for, to print, save or change."""
        policy = cls()
        text = _capi.call("fmtRecipeRead", name).decode()
        policy._resolved = json.loads(_capi.call("fmtPolicyRead", name, text))
        return policy

    def to_dict(self) -> dict[str, Any]:
        """The mapping of a policy file that names no other file."""
        return json.loads(to_json(self._resolved["document"]))

    def _after(self, first: "Policy") -> "Policy":
        """With the rules of `first` before its own."""
        own, other = self._resolved, first._resolved
        document = own["document"] | {
            "rules": other["document"]["rules"] + own["document"]["rules"]
        }
        joined = Policy(document)
        joined._resolved["locations"] = ["match="] * len(other["locations"]) + own["locations"]
        return joined

    def _print(self, path: str) -> str:
        return _capi.call("fmtPolicyPrint", to_json(self._resolved), path).decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a policy file that names no other: YAML, or JSON if `path` ends in `.json`."""
        _capi.write_text(path, self._print(os.fspath(path)))

    def __str__(self) -> str:
        return self._print("")

    def __repr__(self) -> str:
        document = self._resolved["document"]
        return f"<Policy: {len(document['rules'])} rules, proxies {list(document['proxy'])}>"
