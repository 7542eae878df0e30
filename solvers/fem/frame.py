"""The affine map between the scene and the plane in which the splines are laid out."""

from dataclasses import dataclass

import numpy as np


def as_pairs(z: np.ndarray) -> np.ndarray:
    """Convert complex numbers to an array of (x, y), shape (..., 2)."""
    return np.stack([np.real(z), np.imag(z)], axis=-1)


@dataclass(frozen=True, eq=False)
class ReferenceFrame:
    """Coordinates that are centred, turned, scaled and stretched to suit a domain.

    For wood they are turned to the grain and shortened along it, so that waves are equally long in
    both directions. The stretch keeps areas.
    """

    #: The point of the scene where z is zero.
    origin: np.ndarray
    #: The direction of the frame's real axis in the scene, as a complex number of modulus 1.
    rotation: complex
    #: The metres in one unit of the frame, before the stretch.
    size: float
    #: A unit along the real axis is this many times longer, and one along the other as much
    #: shorter.
    stretch: float

    def vectors_to_frame(self, vectors: np.ndarray) -> np.ndarray:
        """Convert vectors of the scene, shape (..., 2), to complex ones in the frame."""
        z = np.asarray(vectors) @ (1, 1j) / (self.rotation * self.size)
        return np.real(z) / self.stretch + 1j * np.imag(z) * self.stretch

    def vectors_to_scene(self, z: np.ndarray) -> np.ndarray:
        """Convert complex vectors in the frame to vectors of the scene, shape (..., 2)."""
        unstretched = np.real(z) * self.stretch + 1j * np.imag(z) / self.stretch
        return as_pairs(unstretched * self.rotation * self.size)

    def to_frame(self, points: np.ndarray) -> np.ndarray:
        """Convert points of the scene to z."""
        return self.vectors_to_frame(points - self.origin)

    def to_scene(self, z: np.ndarray) -> np.ndarray:
        """Convert z to points of the scene."""
        return self.origin + self.vectors_to_scene(z)

    @property
    def axes(self) -> np.ndarray:
        """A metre along the frame's real axis and a metre across it, as vectors in the frame."""
        return np.array([1 / self.stretch, 1j * self.stretch]) / self.size
