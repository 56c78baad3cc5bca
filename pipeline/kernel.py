"""How every hot loop is compiled."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.runtime.nrt import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, cache on disk, and release the GIL.

    Numba notices changes to a kernel's own file only, so a kernel calls no kernel of another.
    One that uses NumPy's reductions or `where` makes every start load SciPy.
    """
    compiled: Any = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    # A power cut can leave a cache file empty, and Numba would fail on it at every start.
    for file in Path(str(compiled.stats.cache_path)).glob(f"*.{function.__name__}-*.nb[ci]"):
        if file.stat().st_size == 0:
            file.unlink(missing_ok=True)
    compiled._cache.load_overload = partial(_load, compiled._cache)
    return cast(Function, compiled)


def _load(cache: Any, signature: Any, context: Any) -> Any:
    """Numba's own loader first readies its whole compiler, and SciPy, which takes longer than
    importing Numba does. Compiled code needs only the runtime."""
    rtsys.initialize(context)
    with cache._guard_against_spurious_io_errors():
        return cache._load_overload(signature, context)
