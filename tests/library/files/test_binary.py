"""NumPy's and MATLAB's files, sound, and the limits on size."""

import io
import os
import pickle
import struct
import threading
import tracemalloc
import wave
import zipfile

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat, wavfile

import deeprecover_nb as dr

X = np.array([[1.0, 0, 3], [0, 200, 6]])
WRITERS = {
    "x.npy": np.save,
    "fortran.npy": lambda path, x: np.save(path, np.asfortranarray(x)),
    "x.npz": np.savez,
    "packed.npz": np.savez_compressed,
    "csr.npz": lambda path, x: sparse.save_npz(path, sparse.csr_array(x)),
    "coo.npz": lambda path, x: sparse.save_npz(path, sparse.coo_matrix(x)),
    "x.mat": lambda path, x: savemat(path, {"X": x, "note": "text"}, do_compression=True),
    "v4.mat": lambda path, x: savemat(path, {"X": x}, format="4"),
    "sparse.mat": lambda path, x: savemat(path, {"X": sparse.csc_array(x)}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format(tmp_path, name):
    path = tmp_path / name
    for dtype in (np.uint8, np.float32, np.float64):
        WRITERS[name](path, X.astype(dtype))
        matrix = dr.load_matrix(path)
        assert matrix.dtype == np.float64
        assert np.array_equal(matrix, X)
    whole = path.read_bytes()
    for length in range(1, len(whole) // 2, 13):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="Cannot load"):
            dr.load_matrix(path)
    for values, says in [(X * 1j, "complex"), (X * np.nan, "NaN"), (X + np.inf, "infinite")]:
        WRITERS[name](path, values)
        with pytest.raises(ValueError, match=says):
            dr.load_matrix(path)


@pytest.mark.parametrize("name", ["x.npz", "x.mat"])
def test_several_arrays_need_a_name(tmp_path, name):
    path, both = tmp_path / name, {"a": X, "b": -X}
    savemat(path, both) if name == "x.mat" else np.savez(path, **both)
    for wrong in (None, "c"):
        with pytest.raises(ValueError, match=r"name=, from \['a', 'b'\]"):
            dr.load_matrix(path, name=wrong)
    assert np.array_equal(dr.load_matrix(path, name="b"), -X)


def test_shapes_and_options(tmp_path):
    path = tmp_path / "x.npy"
    np.save(path, [1, 2])
    assert dr.load_matrix(path).tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="options for text"):
        dr.load_matrix(path, header=True)
    np.save(path, np.ones((2, 2, 2)))
    with pytest.raises(ValueError, match="not a matrix"):
        dr.load_matrix(path)
    path.write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400))
    with pytest.raises(ValueError, match="-v7"):
        dr.load_matrix(path)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("The file was unpickled.",)


def test_nothing_is_unpickled(tmp_path):
    np.save(tmp_path / "x.npy", np.array([Trap()]))
    np.savez(tmp_path / "x.npz", np.array([Trap()]))
    (tmp_path / "x.pkl").write_bytes(pickle.dumps(Trap()))
    for name in ("x.npy", "x.npz", "x.pkl"):
        with pytest.raises(ValueError, match="pickle"):
            dr.load_matrix(tmp_path / name)


def test_large_files_are_refused_before_allocating(tmp_path):
    header = io.BytesIO()
    shape = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**5)}
    np.lib.format.write_array_header_1_0(header, shape)
    (tmp_path / "x.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile(tmp_path / "x.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", header.getvalue())
    sparse.save_npz(tmp_path / "sparse.npz", sparse.eye_array(10**5, format="csr"))
    savemat(tmp_path / "sparse.mat", {"X": sparse.eye_array(10**5, format="csc")})
    savemat(tmp_path / "x.mat", {"X": np.zeros((6000, 6000), np.uint8)}, do_compression=True)
    for name, start in [("x.csv", b""), ("x.wav", b"RIFF\0\0\0\0WAVE")]:
        with (tmp_path / name).open("wb") as file:
            file.write(start)
            file.truncate(2**28 + 1)
    for path in tmp_path.iterdir():
        tracemalloc.start()
        with pytest.raises(ValueError, match=r"Too large.*(responses=|\.npy|shorter)"):
            dr.load_matrix(path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < (10**8 if path.name == "x.mat" else 10**7)  # scipy inflates one block


def element(kind, data):
    """One tagged element of a version 5 .mat file."""
    return struct.pack("=II", kind, len(data)) + data + bytes(-len(data) % 8)


@pytest.mark.parametrize("compressed", [False, True])
def test_a_matlab_object_does_not_hide_the_matrix(tmp_path, compressed):
    path = tmp_path / "x.mat"
    savemat(path, {"a": np.zeros((1, 6), np.uint32)})
    handle = path.read_bytes()[128:]
    names = b"".join(element(1, name) for name in (b"note", b"MCOS", b"string"))
    string = element(14, element(6, struct.pack("=II", 17, 0)) + names + handle)
    savemat(path, {"X": X}, do_compression=compressed)
    top, matrix = path.read_bytes()[:128], path.read_bytes()[128:]
    for parts in [(string, matrix), (matrix, string), (string, string, matrix)]:
        path.write_bytes(top + b"".join(parts))
        assert np.array_equal(dr.load_matrix(path), X)
    savemat(path, {"fs": 250.0})
    for rest in (b"", path.read_bytes()[128:]):
        path.write_bytes(top + string + rest)
        with pytest.raises(ValueError, match=r"an object.* no numeric matrix"):
            dr.load_matrix(path)
    assert dr.load_matrix(path, name="fs").tolist() == [[250]]


@pytest.mark.parametrize("data", [{"X": np.eye(4)}, np.array([np.eye(4), "a"], dtype=object)])
def test_a_struct_or_cell_is_not_passed_over(tmp_path, data):
    savemat(path := tmp_path / "x.mat", {"data": data, "fs": 250.0})
    for name in (None, "data"):
        with pytest.raises(ValueError, match=r"(struct|cell) 'data'.*name=, from \['fs'\]"):
            dr.load_matrix(path, name=name)
    assert dr.load_matrix(path, name="fs").tolist() == [[250]]


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_sound_has_a_column_for_each_channel_and_full_scale_at_one(tmp_path, size, channels):
    x = np.array([-1, 0.5, 0, -0.25]).reshape(-1, channels)
    levels = (x.ravel() + (size == 1)) * 2 ** (8 * size - 1)  # only 8 bits are unsigned
    with wave.open(str(path := tmp_path / "x.wav"), "wb") as file:
        file.setparams((channels, size, 8000, 0, "NONE", ""))
        file.writeframes(b"".join(int(v).to_bytes(size, "little", signed=size > 1) for v in levels))
    assert np.array_equal(dr.load_matrix(path), x)


def test_sound_may_have_a_recorders_notes_but_not_be_cut_short(tmp_path):
    wavfile.write(path := tmp_path / "x.wav", 8000, (X.T / 256).astype(np.float32))
    whole = path.read_bytes()
    noted = whole[8:] + b"bext\4\0\0\0note"
    path.write_bytes(b"RIFF" + struct.pack("<I", len(noted)) + noted)
    assert np.array_equal(dr.load_matrix(path), X.T / 256)
    for length in range(12, len(whole), 2):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="cut short"):
            dr.load_matrix(path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("name", [*WRITERS, "x.txt"])
def test_a_pipe_is_read_whole(tmp_path, name):
    x = np.random.default_rng(0).normal(size=(200, 3))
    WRITERS.get(name, np.savetxt)(tmp_path / name, x)
    os.mkfifo(pipe := tmp_path / f"pipe-{name}")
    data = (tmp_path / name).read_bytes()
    threading.Thread(target=pipe.write_bytes, args=[data], daemon=True).start()
    assert np.array_equal(dr.load_matrix(pipe), x)


def test_two_arrays_in_one_npy_file_are_refused(tmp_path):
    with (tmp_path / "x.npy").open("wb") as file:
        np.save(file, np.eye(2))
        np.save(file, np.eye(3))
    with pytest.raises(ValueError, match="several arrays"):
        dr.load_matrix(tmp_path / "x.npy")
