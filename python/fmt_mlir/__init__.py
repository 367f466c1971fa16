"""Emulates JAX and PyTorch models in any float format, and counts what they lose."""

from pathlib import Path

from . import _capi, lab
from ._amax_history import AmaxHistory
from ._capi import Diagnostic, EmulationWarning, Error
from ._formats import Format, Stated, assumed, documented, inferred, measured, simulated
from ._front_ends import emulate, export, torch_backend
from ._policy import Policy
from ._report import Origin, Report, Site
from ._rounding import decode, encode, round
from ._search import Blame, BlameEntry, Tuned, TunedPoint, blame, tune
from ._sweep import Sweep, SweepPoint, sweep

FORMATS = Path(__file__).parent / "formats"
"""The folder of the format files that come with the package."""
POLICIES = Path(__file__).parent / "policies"
"""That of its policy files."""

__version__: str


def __getattr__(name: str) -> str:
    """Importing the package does not load the library."""
    if name == "__version__":
        return _capi.get_version()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "FORMATS",
    "POLICIES",
    "AmaxHistory",
    "Blame",
    "BlameEntry",
    "Diagnostic",
    "EmulationWarning",
    "Error",
    "Format",
    "Origin",
    "Policy",
    "Report",
    "Site",
    "Stated",
    "Sweep",
    "SweepPoint",
    "Tuned",
    "TunedPoint",
    "assumed",
    "blame",
    "decode",
    "documented",
    "emulate",
    "encode",
    "export",
    "inferred",
    "lab",
    "measured",
    "round",
    "simulated",
    "sweep",
    "torch_backend",
    "tune",
]
