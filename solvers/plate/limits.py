"""The largest jobs that either engine takes."""

from ..core.errors import SceneError
from ..scene.plate.schema import PlateScene

MAX_BYTES = 8 * 2**30
MAX_LISTED = 1000
# In metres. The sound's cost grows with the spread of its delays.
MAX_HEARD_SIZE = 50


def check_heard(scene: PlateScene) -> None:
    if scene.microphones and (size := scene.region.size.max()) > MAX_HEARD_SIZE:
        raise SceneError(
            f"the plate is {size:.4g} m across, and sound is computed up to {MAX_HEARD_SIZE} m. "
            "Check its unit: in a file, a bare number is in metres. Or take out its microphones.",
            "outline",
        )


def check_count(count: int) -> None:
    if not 1 <= count <= MAX_LISTED:
        raise SceneError(f"{count} modes were asked for. Ask for 1 to {MAX_LISTED}.")


def check_memory(needed: float, field: str, remedy: str) -> None:
    if needed > MAX_BYTES:
        raise SceneError(
            f"this job would need about {needed / 2**30:.3g} GB of memory, and the limit is "
            f"{MAX_BYTES >> 30} GB. {remedy}",
            field,
        )
