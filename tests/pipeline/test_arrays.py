import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from pipeline.arrays import quantiles


@given(arrays(np.uint8, array_shapes(max_side=12)), st.floats(0, 1))
def test_quantiles_are_numpys(values, share):
    assert quantiles(values, share, 0.5) == np.quantile(values, [share, 0.5]).tolist()
