# RUN: %python %s %t
"""Files that NumPy and safetensors wrote come through fmt-run bit for bit."""

import io
import json
import os
import struct
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors
import safetensors.numpy
from compiled import assert_same_bits
from fmt_run import assert_same_bytes, enter_scratch, fails, identity, results, run

enter_scratch()
rng = np.random.default_rng(0)

DTYPES = {
    "i1": np.bool_,
    **{f"i{bits}": np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"f{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    "bf16": ml_dtypes.bfloat16,
}


def spell(shape, element):
    return "".join(f"{size}x" for size in shape) + element


arrays, types = {}, {}
for element, dtype in DTYPES.items():
    for shape in [(), (0, 3), (2, 3, 5)]:
        name = f"{element} é/{len(shape)}"
        arrays[name] = np.asarray(rng.uniform(0, 100, shape).round(1)).astype(dtype)
        types[name] = spell(shape, element)
model = identity(types)


def check(actual):
    assert actual.keys() == arrays.keys()
    for name, array in arrays.items():
        assert_same_bytes(actual[name], array)
        assert actual[name].dtype in (array.dtype, np.dtype("V2")), name


# Archives, with a tensor of an unsupported type that nothing uses.
unused = {"unused": np.ones(2, np.complex64)}
np.savez("stored.npz", **arrays, **unused)
np.savez_compressed("deflated.npz", **arrays, **unused)
safetensors.numpy.save_file(arrays, "all.safetensors", metadata={"a": "[" * 99})
zipfile.ZIP64_LIMIT = 0
np.savez_compressed("zip64.npz", **arrays)
assert b"PK\6\6" in Path("zip64.npz").read_bytes()
for path in ["stored.npz", "deflated.npz", "zip64.npz", "all.safetensors"]:
    check(results(model, "--input", path))
assert zipfile.ZipFile("results.npz").testzip() is None
# The bytes depend on neither the clock nor the time zone.
run(model, "--input", "stored.npz", "--output", "again.npz", env=os.environ | {"TZ": "UTC-9"})
assert Path("again.npz").read_bytes() == Path("results.npz").read_bytes()
assert {each.date_time[0] for each in zipfile.ZipFile("again.npz").infolist()} == {1980}
run(model, "--input", "stored.npz", "--output", "out.safetensors")
check(safetensors.numpy.load_file("out.safetensors"))

# A checkpoint in shards, one of whose headers starts with a space.
Path("shards").mkdir()
places = {name: f"{index % 2}.safetensors" for index, name in enumerate(arrays)}
for shard in set(places.values()):
    data = safetensors.numpy.save({name: arrays[name] for name in arrays if places[name] == shard})
    padded = struct.pack("<Q", struct.unpack("<Q", data[:8])[0] + 1) + b" " + data[8:]
    Path("shards", shard).write_bytes(padded if shard[0] == "0" else data)
listing = Path("shards/model.safetensors.index.json")
listing.write_text(json.dumps({"metadata": {}, "weight_map": places}, indent=2))
check(results(model, "--input", listing))
fails(model, "--input", "shards", saying=["is a folder", "index.json"])
fails("shards/0.safetensors", saying=["holds tensors", "--input"])
Path("shards/1.safetensors").write_text("version https://git-lfs.github.com/spec/v1\n")
fails(model, "--input", listing, saying=["shards/1.safetensors", "Git LFS"])
Path("shards/1.safetensors").unlink()
fails(model, "--input", listing, saying=["shards/1.safetensors"])

# Each header version, byte order and memory order.
for version, swap, order in [((1, 0), True, "C"), ((2, 0), False, "F"), ((3, 0), True, "F")]:
    inputs = []
    for index, array in enumerate(arrays.values()):
        if swap and array.dtype != ml_dtypes.bfloat16:
            array = array.astype(array.dtype.newbyteorder(">"))
        stream = io.BytesIO()
        np.lib.format.write_array(stream, array.copy(order), version)
        Path(f"{index}.npy").write_bytes(stream.getvalue())
        inputs += ["--input", f"{index}.npy"]
    check(results(model, *inputs))

# Every code of the small floats, which an f32 argument takes exactly.
SMALL = {
    "F8_E4M3": ml_dtypes.float8_e4m3fn,
    "F8_E5M2": ml_dtypes.float8_e5m2,
    "F8_E4M3FNUZ": ml_dtypes.float8_e4m3fnuz,
    "F8_E5M2FNUZ": ml_dtypes.float8_e5m2fnuz,
    "F8_E8M0": ml_dtypes.float8_e8m0fnu,
    "F4": ml_dtypes.float4_e2m1fn,
}
codes = np.arange(256, dtype=np.uint8)
nibbles = np.stack([codes & 15, codes >> 4], axis=1).ravel()
expected = {
    name: (nibbles if name == "F4" else codes).view(dtype).astype(np.float32)
    for name, dtype in SMALL.items()
}
header = json.dumps(
    {
        name: {
            "dtype": name,
            "shape": values.shape,
            "data_offsets": [256 * index, 256 * (index + 1)],
        }
        for index, (name, values) in enumerate(expected.items())
    }
).encode()
Path("small.safetensors").write_bytes(
    struct.pack("<Q", len(header)) + header + codes.tobytes() * len(SMALL)
)
actual = results(identity(dict.fromkeys(SMALL, "?xf32")), "--input", "small.safetensors")
for name, values in expected.items():
    assert_same_bits(actual[name], values, name)

# NumPy's file does not name a one-byte float, so the argument's type decides.
np.save("fp8.npy", codes.view(ml_dtypes.float8_e4m3fn))
model = identity({"x": "256xf8E4M3FN"})
run(model, "--input", "fp8.npy", "--output", "out.safetensors")
[(name, written)] = safetensors.deserialize(Path("out.safetensors").read_bytes())
assert (name, written["dtype"]) == ("x", "F8_E4M3")
assert bytes(written["data"]) == codes.tobytes()
run(model, "--input", "fp8.npy", "--output", "out.npy")
assert_same_bytes(np.load("out.npy"), codes)
fails(identity({"x": "256xf4E2M1FN"}), "--input", "fp8.npy", saying=["not codes of f4E2M1FN"])
