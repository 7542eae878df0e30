"""The largest jobs that any plate engine takes."""

from numbers import Integral

from ..core.errors import SceneError, quote
from ..scene.plate.schema import PlateScene

# The most memory that one job may need, in bytes.
MAX_BYTES = 8 * 2**30
# The most modes in a list.
MAX_LISTED = 1000
# The largest plate whose sound is computed, in metres. The cost grows with the spread of delays.
MAX_RADIATING_SIZE = 50


def check_radiating_size(scene: PlateScene) -> None:
    """Raise a `SceneError` if a plate that has microphones is too large to compute its sound."""
    size = scene.region.size.max()
    if scene.microphones and size > MAX_RADIATING_SIZE:
        raise SceneError(
            f"the plate is {size:.4g} m across, and sound is computed up to "
            f"{MAX_RADIATING_SIZE} m. Check its unit: in a file, a bare number is in metres. "
            "Or take out its microphones.",
            "outline",
        )


def check_mode_count(count: int) -> None:
    """Raise a `SceneError` unless a list may have this many modes."""
    if not (isinstance(count, Integral) and 1 <= count <= MAX_LISTED):
        asked = count if isinstance(count, Integral) else quote(count)
        raise SceneError(f"{asked} modes were asked for. Ask for 1 to {MAX_LISTED}.")


def check_memory(needed_bytes: float, field: str, remedy: str) -> None:
    """Raise a `SceneError` about the scene's `field` if a job would need too much memory."""
    if needed_bytes > MAX_BYTES:
        raise SceneError(
            f"this job would need about {needed_bytes / 2**30:.3g} GB of memory, and the limit is "
            f"{MAX_BYTES >> 30} GB. {remedy}",
            field,
        )
