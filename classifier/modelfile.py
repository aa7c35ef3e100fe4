"""The model file: an npz archive of numeric arrays and one JSON header. Opening one runs no code."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from classifier.errors import BadModelFile

FORMAT = 1
MAX_UNPACKED_BYTES = 4 * 1024**3
_HEADER = "header"
_TRAINED_ON = "trained_on"


def pack(kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> bytes:
    """Write a model of `kind`. Words belong in `header`, numbers in `arrays`."""
    encoded = json.dumps({**header, "format": FORMAT, "kind": kind}, sort_keys=True).encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in {_HEADER: np.frombuffer(encoded, np.uint8), **arrays}.items():
            # Opening by name gives the member a fixed date, so equal models are equal files.
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
    return buffer.getvalue()


def unpack(data: bytes) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header, with its `kind`, and the arrays of a model file."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise BadModelFile("The model file unpacks to more than 4 GB.")
        with np.load(io.BytesIO(data), allow_pickle=False) as stored:
            arrays = {name: stored[name] for name in stored.files if name != _TRAINED_ON}
        header = json.loads(arrays.pop(_HEADER).tobytes())
        newer = header["format"] > FORMAT
    except BadModelFile:
        raise
    except (zipfile.BadZipFile, zlib.error, AttributeError, EOFError, KeyError, MemoryError, OSError,
            RuntimeError, TypeError, ValueError) as error:  # fmt: skip
        raise BadModelFile("This is not a Radloom model file, or it is damaged.") from error
    if newer:
        raise BadModelFile("The model file comes from a newer Radloom. Upgrade to open it.")
    return header, arrays


def with_training_texts(data: bytes, digests: Iterable[str]) -> bytes:
    """Add the digests (`folds.text_digest`) of the training texts, so that the model is never scored on them."""
    buffer = io.BytesIO(data)
    numbers = np.array(sorted({int(digest, 16) for digest in digests}), dtype=np.uint64)
    with zipfile.ZipFile(buffer, "a") as archive, archive.open(f"{_TRAINED_ON}.npy", "w") as member:
        np.lib.format.write_array(member, numbers, allow_pickle=False)
    return buffer.getvalue()


def training_texts(data: bytes) -> frozenset[str]:
    """The digests that `with_training_texts` added, if it did."""
    with np.load(io.BytesIO(data), allow_pickle=False) as stored:
        numbers = stored[_TRAINED_ON].tolist() if _TRAINED_ON in stored.files else []
    return frozenset(f"{number:016x}" for number in numbers)
