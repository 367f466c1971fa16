"""Emulates JAX and PyTorch models in any float format, and counts what they lose."""

from . import lab
from ._capi import Diagnostic, EmulationWarning, Error
from ._formats import Format, Stated, assumed, documented, inferred, measured
from ._front_ends import emulate, export, torch_backend
from ._policy import Policy
from ._report import Origin, Report, Site
from ._rounding import decode, encode, round
from ._sweep import Sweep, SweepPoint, sweep

__all__ = [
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
    "assumed",
    "decode",
    "documented",
    "emulate",
    "encode",
    "export",
    "inferred",
    "lab",
    "measured",
    "round",
    "sweep",
    "torch_backend",
]
