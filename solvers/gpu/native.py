"""Two short cuts through wgpu's Python layer. Nothing else touches its private parts.

Importing this loads wgpu's library.
"""

import re
from typing import Any

import wgpu
from cffi.cparser import Parser
from wgpu.backends.wgpu_native import _ffi

_NATIVE: Any = _ffi


def _parse_type(text: str) -> Any:
    parser: Any = Parser()
    known = _NATIVE.ffi._parser._declarations
    named = (
        f"{sort} {word}" for word in re.findall(r"\w+", text) for sort in ("typedef", "struct")
    )
    parser._declarations.update({key: known[key] for key in named if key in known})
    return parser.parse_type(text)


def hasten_types() -> None:
    """wgpu names about a hundred C types as it goes. For each, cffi would parse all the header's
    typedefs again, which adds two seconds to the opening of a window."""
    _NATIVE.ffi._parser.parse_type = _parse_type


def repeat(compute: wgpu.GPUComputePassEncoder, groups: tuple[int, int], times: int) -> None:
    """The usual call looks for an error each time, which takes longer than a small grid's steps.
    Any is still raised, when the commands are finished."""
    record, handle = _NATIVE.lib.wgpuComputePassEncoderDispatchWorkgroups, compute._internal
    for _ in range(times):
        record(handle, *groups, 1)
