"""Makes small videos with FFmpeg, and works out with NumPy what pxcmp should say of them."""

import io
import subprocess

import numpy as np
from PIL import Image


def ffmpeg(folder, *words, input=None):
    command = ["ffmpeg", "-v", "error", "-y", *map(str, words)]
    return subprocess.run(command, cwd=folder, input=input or b"", stdout=subprocess.PIPE,
                          check=True).stdout


def y4m(frames, rate=10, tags=""):
    """`frames` has the shape (count, 3, height, width), and holds 8-bit Y, U and V."""
    _, _, height, width = frames.shape
    header = f"YUV4MPEG2 W{width} H{height} F{rate}:1 Ip C444{tags}\n".encode()
    return header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames.astype(np.uint8))


def flat(levels, size=(16, 24)):
    """A grey frame for each level."""
    frames = np.full((len(levels), 3, *size), 128, np.uint8)
    frames[:, 0] = np.array(levels).reshape(-1, 1, 1)
    return frames


def png(level):
    encoded = io.BytesIO()
    Image.new("L", (24, 16), level).save(encoded, "png")
    return encoded.getvalue()


def decode(folder, name, size):
    """The frames of a 4:2:0 video as FFmpeg shows them, with chroma for every pixel."""
    height, width = size
    raw = ffmpeg(folder, "-i", name, "-vsync", "passthrough", "-f", "rawvideo", "-")
    samples = np.frombuffer(raw, np.uint8).reshape(-1, height * width * 3 // 2)
    luma = samples[:, :height * width].reshape(-1, 1, height, width)
    chroma = samples[:, height * width:].reshape(-1, 2, height // 2, width // 2)
    return np.concatenate([luma, chroma.repeat(2, 2).repeat(2, 3)], 1).astype(np.int16)


def box_of(changed):
    rows, columns = np.nonzero(changed)
    left, top = int(columns.min()), int(rows.min())
    return [left, top, int(columns.max()) - left + 1, int(rows.max()) - top + 1]


def place_of(marked):
    """The frame, row and column of the first marked pixel."""
    return [int(number) for number in np.unravel_index(marked.argmax(), marked.shape)]


def expected_figures(a, b):
    common = min(len(a), len(b))
    gaps = np.abs(a[:common] - b[:common])
    peaks = gaps.max(1)
    return {"frames_a": len(a), "frames_b": len(b), "total": peaks.size,
            "changed": int(np.count_nonzero(peaks)), "max_delta": int(peaks.max()),
            "mae": (int(gaps[:, 0].sum()) + int(gaps[:, 1:, ::2, ::2].sum())) / (gaps.size // 2),
            "box": box_of(peaks.any(0)) if peaks.any() else None,
            "first": place_of(peaks > 0) if peaks.any() else None,
            "worst": place_of(peaks == peaks.max()) if peaks.any() else None}


def figures_of(result):
    """Those of a result that `expected_figures` gives."""
    names = ("frames_a", "frames_b", "total", "changed", "max_delta", "mae", "box")
    places = {name: result[name] and [result[name][key] for key in ("frame", "y", "x")]
              for name in ("first", "worst")}
    return {name: result[name] for name in names} | places


def expected_ranges(frames):
    """The first frame, last frame and box of each range of exact changes."""
    changed = (frames[1:] != frames[:-1]).any(1)
    edges = np.flatnonzero(np.diff(changed.any((1, 2)), prepend=False, append=False))
    return [(int(begin) + 1, int(end), box_of(changed[begin:end].any(0)))
            for begin, end in edges.reshape(-1, 2)]
