"""The commands that the package puts on the PATH."""

import os
import sys
from pathlib import Path
from typing import NoReturn

TOOLS = Path(__file__).parent / "bin"


def get_environment() -> dict[str, str]:
    """Without /proc, as in a plain chroot, the loader must be told where a tool is."""
    return os.environ | {"LD_ORIGIN_PATH": str(TOOLS)}


def main() -> NoReturn:
    """Becomes the tool under whose name it was started."""
    tool = TOOLS / Path(sys.argv[0]).name
    os.execve(tool, [tool.name, *sys.argv[1:]], get_environment())
