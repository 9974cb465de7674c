"""Label Studio's bit-packed run-length code for brush masks, to and from runs of pixels.

Runs are a flat list of start, length, start, length, with pixels numbered row by row. The SDK's
own decoder fills in the whole image, four bytes a pixel, which is too slow for every submit.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crowdqc_plugin.errors import MalformedAnswer

_CHANNELS = 4
_HEADER = "00111" + "0010" + "0011" + "0111" + "1111"
"""Values have 8 bits, and lengths 3, 4, 8 or 16."""
_LONGEST = 1 << 16


def decode(rle: Sequence[int], pixels: int) -> list[int]:
    """The runs that are painted at least half as strongly as the strongest, as edges are soft."""
    bits = f"{int.from_bytes(bytes(list(rle))):0{8 * len(rle)}b}"
    total, word = int(bits[:32], 2), int(bits[32:37], 2) + 1
    if total != _CHANNELS * pixels:
        raise MalformedAnswer("A mask is not the size of its image.")
    widths = {f"{i:02b}": int(bits[37 + 4 * i : 41 + 4 * i], 2) + 1 for i in range(4)}
    at, done = 53, 0
    ends, alphas = [0], [0]
    while done < total:
        values = at + 3 + widths[bits[at + 1 : at + 3]]
        length = int(bits[at + 3 : values], 2) + 1
        if bits[at] == "1":
            at = values + word
            ends.append((done + length) // _CHANNELS)
            alphas.append(int(bits[values:at], 2))
        else:
            at = values + length * word
            for step in range(_CHANNELS - 1 - done % _CHANNELS, length, _CHANNELS):
                ends.append((done + step + 1) // _CHANNELS)
                alphas.append(int(bits[values + step * word : values + (step + 1) * word], 2))
        done += length
    edges = np.minimum(ends, pixels)
    filled = np.flatnonzero(np.diff(edges))
    alpha = np.array(alphas)[filled + 1]
    return runs_of(2 * alpha > alpha.max(), np.append(edges[filled], pixels))


def runs_of(painted: NDArray[np.bool_], starts: NDArray[Any] | None = None) -> list[int]:
    """`painted` has a flag for each pixel, or for each stretch between two of `starts`."""
    edges = np.flatnonzero(np.diff(painted, prepend=False, append=False))
    edges = edges if starts is None else starts[edges]
    edges[1::2] -= edges[::2]
    return list(edges.tolist())


def encode(runs: Sequence[int], pixels: int) -> list[int]:
    edges = [0]
    for start, length in zip(runs[::2], runs[1::2], strict=True):
        edges += [start, start + length]
    blocks = [f"{_CHANNELS * pixels:032b}", _HEADER]
    for index, length in enumerate((_CHANNELS * np.diff([*edges, pixels])).tolist()):
        value = "11111111" if index % 2 else "00000000"
        for done in range(0, length, _LONGEST):
            size = min(length - done, _LONGEST) - 1
            blocks.append(f"110{size:08b}{value}" if size < 256 else f"111{size:016b}{value}")
    bits = "".join(blocks)
    size = -(-len(bits) // 8)
    return list(int(bits.ljust(8 * size, "0"), 2).to_bytes(size))
