"""Prints one table of comparisons, and fails if any value differs."""

import argparse
import logging
import sys

import numpy as np
import torch

from . import blocks, elements, engine, integers, torchao_recipes, units
from .table import print_table

GROUPS = {
    "elements": elements.checks,
    "blocks": blocks.checks,
    "integers": integers.checks,
    "te": engine.checks,
    "torchao": torchao_recipes.checks,
    "units": units.checks,
}


def main() -> int:
    parser = argparse.ArgumentParser("bench/references", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"some of {', '.join(GROUPS)}; by default all")
    groups = parser.parse_args().groups or list(GROUPS)
    for group in groups:
        if group not in GROUPS:
            parser.error(f"there is no group '{group}'; expected {', '.join(GROUPS)}")
    torch.set_num_threads(1)
    logging.disable(logging.WARNING)  # torchao warns that it cannot load its CUDA kernels.
    np.seterr(all="ignore")
    agrees = print_table(check for group in groups for check in GROUPS[group]())
    return 0 if agrees else 1


if __name__ == "__main__":
    sys.exit(main())
