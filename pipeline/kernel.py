"""How every hot loop is compiled."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL.

    Numba notices changes to a kernel's own file only, so a kernel calls no kernel of another.
    """
    compiled: Any = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    # A power cut can leave a cache file empty, and Numba would fail on it at every start.
    for file in Path(str(compiled.stats.cache_path)).glob(f"*.{function.__name__}-*.nb[ci]"):
        if file.stat().st_size == 0:
            file.unlink(missing_ok=True)
    return cast(Function, compiled)
