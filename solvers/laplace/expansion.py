"""A potential as a sum of fundamental solutions: u = Re f, with each term of f one of

    charge    c log(z − a)
    dipole    c b / (z − a)
    step      −i c log((z − a) / (z − a − b))

where c is real. A step is the angle that the segment from a to a + b subtends: it takes up a jump
in the data at a. Every singularity lies outside the region.
"""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

CHARGE, DIPOLE, STEP = range(3)


class _Columns:
    """A dataclass of arrays of one length."""

    @classmethod
    def joined(cls, parts: "list[Self]") -> Self:
        names = [field.name for field in fields(cls)]  # type: ignore
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))


@dataclass(frozen=True, eq=False)
class Terms(_Columns):
    """Each one's a, b and sort."""

    at: np.ndarray
    arm: np.ndarray
    sort: np.ndarray

    @classmethod
    def of(cls, sort: int, at: np.ndarray, arm: np.ndarray | complex = 0j) -> "Terms":
        return cls(at.astype(complex), arm + np.zeros(len(at), complex), np.full(len(at), sort))


@dataclass(frozen=True, eq=False)
class Readings(_Columns):
    """The potential at each point; or, where `way` is not zero, its gradient dotted with that."""

    at: np.ndarray
    way: np.ndarray

    @classmethod
    def of(cls, at: np.ndarray, way: complex = 0j) -> "Readings":
        return cls(at.astype(complex), np.full(len(at), way, complex))
