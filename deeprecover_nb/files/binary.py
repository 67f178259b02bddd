"""One array from a file of NumPy's or MATLAB's, or from a WAV file."""

import io
import math
import warnings
import zipfile
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from .._checks import TooLargeError, within_limit
from .disk import MAX_TABLE_BYTES, read_bytes

_ADVICE = "For a ConvNetwork, save the impulse responses: recover takes them as responses=."
_CONTAINERS = {"cell", "object", "struct"}  # MATLAB's classes that may hold a matrix
_NOT_NUMBERS = {"char", "function", "opaque", "unknown", *_CONTAINERS}


class _Unsuitable(ValueError):
    """The file is sound, but does not hold one real matrix."""


def binary_kind(start: bytes, suffix: str) -> str | None:
    """Go by the content: Octave, for one, writes text into a file called .mat."""
    if start.startswith(b"\x93NUMPY"):
        return "npy"
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "npz"
    if start.startswith((b"RIFF", b"RIFX", b"RF64")) and start[8:12] == b"WAVE":
        return "wav"
    if b"\0" in start and (suffix == ".mat" or start.startswith(b"MATLAB")):
        return "mat"
    return None


def read_binary(file: IO[bytes], kind: str, name: str | None) -> Any:
    """The libraries' readers raise a dozen kinds of exception on a file that was cut short."""
    file.seek(0)
    try:
        if kind in ("npy", "wav"):
            return _read_npy(file) if kind == "npy" else _read_wav(file)
        matrix = _read_npz(file, name) if kind == "npz" else _read_mat(file, name)
        if hasattr(matrix, "check_format"):
            matrix.check_format(full_check=True)  # toarray trusts the indices
        return matrix.toarray() if hasattr(matrix, "toarray") else matrix
    except (_Unsuitable, TooLargeError):
        raise
    except NotImplementedError:
        raise ValueError(f"This .{kind} version cannot be read. In MATLAB, save -v7.") from None
    except Exception as error:
        problem = "damaged, cut short, or of a kind that cannot be read"
        raise ValueError(f"The .{kind} file is {problem} ({error}).") from None


def _check_shape(shape: Sequence[int]) -> None:
    within_limit(math.prod(map(int, shape)), "entries in the matrix", _ADVICE)
    if len(shape) > 2:
        raise _Unsuitable(f"It holds an array of shape {tuple(shape)}, which is not a matrix.")


def _read_wav(file: IO[bytes]) -> Any:
    """A column for each channel, with full scale at ±1."""
    from scipy.io import wavfile

    advice = "Cut the recording into shorter ones."
    data = read_bytes(file, advice, MAX_TABLE_BYTES)
    with warnings.catch_warnings(action="error", category=wavfile.WavFileWarning):
        warnings.filterwarnings("ignore", r"Chunk \(non-data\)")  # a recorder's own notes
        samples = wavfile.read(io.BytesIO(data))[1]
    within_limit(samples.size, "samples", advice)
    columns = samples[:, None] if samples.ndim == 1 else samples
    if samples.dtype.kind == "f":
        return columns
    scaled = columns / 2.0 ** (8 * samples.itemsize - 1)  # SciPy fills the high bits
    return scaled - 1 if samples.dtype.kind == "u" else scaled


def _read_npy(file: IO[bytes], labels: bool = False) -> Any:
    """Judge an array by its header before reading it."""
    npy = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    if dtype.kind not in ("biufcSU" if labels else "biufc") or dtype.itemsize > 32:
        raise _Unsuitable(f"It holds {dtype} values, and no pickle is loaded. Save a float array.")
    _check_shape(shape)
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False)
    if file.read(6) == npy.MAGIC_PREFIX:
        raise _Unsuitable("It holds several arrays, one after another. Save them with numpy.savez.")
    return array


def _read_npz(file: IO[bytes], name: str | None) -> Any:
    with zipfile.ZipFile(file) as archive:
        names = [item[:-4] for item in archive.namelist() if item.endswith(".npy")]
        if name is not None or not {"format", "shape", "data"} <= set(names):
            with archive.open(_choose(names, name) + ".npy") as member:
                return _read_npy(member)
        with archive.open("shape.npy") as member:  # of a matrix from scipy.sparse.save_npz
            _check_shape(_read_npy(member)[:3].tolist())
        for part in names:
            with archive.open(part + ".npy") as member:
                _read_npy(member, labels=True)
    from scipy.sparse import load_npz

    file.seek(0)
    return load_npz(file)


def _read_mat(file: Any, name: str | None) -> Any:
    from scipy.io.matlab import loadmat

    listed = [item for item in _list_mat(file) if not item[0].startswith("__")]
    shapes = {key: shape for key, shape, kind in listed if kind not in _NOT_NUMBERS}
    # Beside nothing but single numbers, a MATLAB table or other object is likely to be the data.
    single = all(math.prod(shape) <= 1 for shape in shapes.values())
    for key, _, kind in listed:
        if name in (None, key) and (kind in _CONTAINERS or (kind == "opaque" and single)):
            what = "an object" if kind == "opaque" else f"the {kind} {key!r}"
            raise _Unsuitable(
                f"It holds {what}, which is no numeric matrix but may have one inside. "
                "Save that as a variable of its own"
                + (f", or choose with name=, from {list(shapes)!r:.300}." if shapes else ".")
            )
    name = _choose(list(shapes), name)
    _check_shape(shapes[name])
    return loadmat(file, variable_names=[name], spmatrix=False)[name]


def _list_mat(file: Any) -> list[Any]:
    """Each variable's name, shape and class. SciPy cannot list a file with an object in it."""
    from scipy.io.matlab import varmats_from_mat, whosmat

    try:
        return whosmat(file)
    except TypeError:
        size = file.seek(0, io.SEEK_END)
        within_limit(size, "bytes", "Save the matrix on its own.", MAX_TABLE_BYTES)
    listed: list[Any] = []
    parts: list[tuple[str, Any]] = varmats_from_mat(file)
    for key, part in parts:
        try:
            listed += whosmat(part)
        except TypeError:  # a string, table or other object has no shape
            listed.append((key, (), "opaque"))
    return listed


def _choose(names: list[str], name: str | None) -> str:
    if not names:
        raise _Unsuitable("It holds no numeric matrix. If it is a spreadsheet, export it as CSV.")
    if name in names or (name is None and len(names) == 1):
        return names[0] if name is None else name
    problem = "several arrays" if name is None else f"no numeric array called {name!r}"
    raise _Unsuitable(f"It holds {problem}. Choose with name=, from {names!r:.300}.")
