"""Emulated arrays compute what NumPy does, refuse what CuPy does, and count what is read back."""

import numpy as np
import pytest

from tests.emulator.arrays import DeviceArray, Namespace

pytestmark = pytest.mark.usefixtures("emulator")

HOST = np.arange(6, dtype=np.float32).reshape(2, 3)


def assign(xp, a):
    a[0, 1:] = -a[1, :2]
    a[1] *= 2
    return a


GLUE = {
    "operators": lambda xp, a: (np.float32(2) * a - 1) ** 2 / (1 + a) > 3,
    "assignment": assign,
    "integer indexing": lambda xp, a: a.reshape(-1)[xp.arange(3) * 2][np.array([2, 0])],
    "one item": lambda xp, a: a[1, 2],
    "methods": lambda xp, a: a.T.astype(xp.int32).clip(1, 4).sum(axis=0),
    "reduction": lambda xp, a: xp.sum(a),
    "sequences": lambda xp, a: xp.concatenate([xp.stack(list(a)), xp.where(a > 2, xp.sqrt(a), 0)]),
}
DOWNLOADS = {
    "get": (lambda xp, a: a.get(), 24),
    "asnumpy": (lambda xp, a: xp.asnumpy(a), 24),
    "tolist": (lambda xp, a: a[0].tolist(), 12),
    "bool": (lambda xp, a: bool(a.any()), 1),
    "int": (lambda xp, a: int(a[0, 0]), 4),
    "float": (lambda xp, a: float(a.max()), 4),
    "boolean indexing": (lambda xp, a: a[a > 2], 8),
    "boolean assignment": (lambda xp, a: a.__setitem__(a > 2, 0), 8),
    "nonzero": (lambda xp, a: a.nonzero(), 8),
    "flatnonzero": (lambda xp, a: xp.flatnonzero(a), 8),
    "where as nonzero": (lambda xp, a: xp.where(a > 2), 8),
}
REFUSED = {
    "conversion": lambda xp, a: np.asarray(a),
    "NumPy's ufunc": lambda xp, a: np.sqrt(a),
    "host on the right": lambda xp, a: a + HOST,
    "host on the left": lambda xp, a: HOST + a,
    "list operand": lambda xp, a: a * [1, 2, 3],
    "host argument": lambda xp, a: xp.stack([a, HOST]),
    "host assignment": lambda xp, a: a.__setitem__(0, HOST[0]),
    "device index into host": lambda xp, a: HOST[a.astype(int)],
    "matmul operator": lambda xp, a: a @ a.T,
    "dot method": lambda xp, a: a.dot(a.T),
    "linalg": lambda xp, a: xp.linalg,
    "random": lambda xp, a: xp.random,
    "name that CuPy lacks": lambda xp, a: xp.errstate,
    "ufunc keyword that CuPy lacks": lambda xp, a: xp.sqrt(a, out=a, where=a > 0),
    "keyword that CuPy lacks": lambda xp, a: xp.max(a, initial=0),
}


@pytest.fixture
def xp():
    return Namespace()


@pytest.mark.parametrize("glue", GLUE.values(), ids=GLUE)
def test_glue_matches_numpy_and_stays_on_the_device(xp, glue):
    result = glue(xp, xp.asarray(HOST))
    assert isinstance(result, DeviceArray)
    assert xp.traffic.downloads == 0
    np.testing.assert_array_equal(result.get(), glue(np, HOST.copy()), strict=True)


@pytest.mark.parametrize(("read", "nbytes"), DOWNLOADS.values(), ids=DOWNLOADS)
def test_download_is_counted(xp, read, nbytes):
    read(xp, xp.asarray(HOST))
    assert (xp.traffic.downloads, xp.traffic.downloaded_bytes) == (1, nbytes)


@pytest.mark.parametrize("misuse", REFUSED.values(), ids=REFUSED)
def test_misuse_is_refused(xp, misuse):
    with pytest.raises((TypeError, AttributeError)):
        misuse(xp, xp.asarray(HOST))


def test_transfers_copy(xp):
    host = HOST.copy()
    array = xp.asarray(host)
    host[...] = array.get()[...] = -1
    np.testing.assert_array_equal(array.get(), HOST)
