from pathlib import Path

import pytest
import scipy.io
from numpy.testing import assert_array_equal

from radiofix_training.sources.containers.variables import list_variables

SCIPY_SAMPLES = Path(scipy.io.__file__).parent / "matlab" / "tests" / "data"


@pytest.mark.skipif(not SCIPY_SAMPLES.exists(), reason="this SciPy has no sample files")
@pytest.mark.parametrize("release", ["6.1_SOL2", "6.5.1_GLNX86", "7.4_GLNX86"])
@pytest.mark.parametrize("name", ["testcomplex", "test3dmatrix", "testminus"])
def test_files_that_matlab_wrote_read_as_scipy_reads_them(name, release):
    """Between them: both byte orders, compression, narrowed types and data inside a tag."""
    path = SCIPY_SAMPLES / f"{name}_{release}.mat"
    assert_array_equal(list_variables(path)[name].whole(), scipy.io.loadmat(path)[name])
