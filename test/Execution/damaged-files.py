# RUN: %python %s %t
"""A bad file is an error that names it."""

import io
import json
import struct
import zipfile
from pathlib import Path

import numpy as np
import safetensors.numpy
from fmt_run import enter_scratch, fails, identity

enter_scratch()
model = identity({"x": "?xf32"})
x = np.arange(2000, dtype=np.float32)
np.save("x.npy", x)
np.savez("x.npz", x=x)
np.savez_compressed("deflated.npz", x=x)
safetensors.numpy.save_file({"x": x}, "x.safetensors")


def refused(contents, reason):
    Path("bad file").write_bytes(contents)
    fails(model, "--input", "bad file", saying=["'bad file'", reason])


refused(b"", "empty")
refused(b"1.0, 2.0, 3.0\n", "not a .npy, .npz or .safetensors file")
fails(model, "--input", "absent.npy", saying=["'absent.npy'", "No such file"])
for path in ["x.npy", "x.npz", "deflated.npz", "x.safetensors"]:
    whole = Path(path).read_bytes()
    for length in [9, 40, len(whole) // 2, len(whole) - 1]:
        refused(whole[:length], "truncated")
for path in ["x.npz", "deflated.npz"]:
    flipped = bytearray(Path(path).read_bytes())
    flipped[len(flipped) // 2] ^= 1
    refused(flipped, "damaged")


def npz(method=zipfile.ZIP_STORED, **claims):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        archive.write("x.npy")
        for field, value in claims.items():
            setattr(archive.infolist()[0], field, value)
    return stream.getvalue()


for method in zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED:
    refused(npz(method, CRC=1), "its checksum is wrong")
    refused(npz(method, file_size=2**50), "its size is impossible")
    refused(npz(method, file_size=2**50, compress_size=2**50), "its data is missing")
    for claim in {"file_size": 100}, {"file_size": 9000}, {"header_offset": 2**30}:
        refused(npz(method, **claim), "damaged")
refused(npz(zipfile.ZIP_BZIP2), "compression method 12")
refused(npz(flag_bits=1), "encrypted")


def npy(shape, descr="'<f4'", data=b""):
    text = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n"
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode() + data


refused(npy((1,), data=bytes(8)), "takes 4 bytes, but 8 follow")
refused(npy((10**12,)), "truncated")
refused(npy((2**40, 2**40)), "more than 2^56 elements")
refused(npy((-1,)), "negative size")
refused(npy((1,) * 65), "the limit is 64")
refused(npy("(1, oops)"), "header is damaged")
refused(npy((1,), "'|O'"), "the dtype '|O' is not supported")
refused(npy((1,), "[('a', '<f4')]"), "named fields")


def safe(data=bytes(8), **changes):
    entry = {"dtype": "F32", "shape": [2], "data_offsets": [0, 8], **changes}
    text = json.dumps({"x": entry}).encode()
    return struct.pack("<Q", len(text)) + text + data


refused(safe(shape=[3]), "3xf32 takes 12 bytes")
refused(safe(shape="2"), "tensor 'x'")
refused(safe(data_offsets=[8, 0]), "a start and an end")
refused(safe(bytes(12), data_offsets=[4, 12]), "starts at byte 4")
refused(safe(bytes(9)), "inconsistent")
refused(safe(dtype="C64", shape=[1]), "the dtype 'C64' is not supported")
refused(struct.pack("<Q", 2**40) + b"{}", "the limit is")
refused(struct.pack("<Q", 10**5 + 5) + b'{"x":' + b"[" * 10**5, "nests too deeply")
