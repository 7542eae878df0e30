"""Stretching a plate with all that is on it."""

from typing import Any

import numpy as np

from ...scene.plate.schema import ON_THE_PLATE, PlateScene
from ...scene.shapes import Shape


def _tidy(values: Any) -> Any:
    return (np.round(values, 9) + 0.0).tolist()


def _stretched(shape: Shape, factors: np.ndarray) -> dict[str, Any]:
    """Along its own axes, about its own origin."""
    keys = shape.given()
    sizes = {"width": factors[0], "height": factors[1], "radius": factors[0]}
    if factors[0] == factors[1]:
        sizes["corner_radius"] = factors[0]
    for key in keys.keys() & {*sizes, "points", "start"}:
        keys[key] = _tidy(np.multiply(keys[key], sizes.get(key, factors)))
    if "segments" in keys:
        keys["segments"] = [
            {
                key: _tidy(np.reshape(v, (-1, 2) if key == "controls" else 2) * factors)
                for key, v in given
            }
            for given in (segment.given().items() for segment in keys["segments"])
        ]
    return keys


def resized(scene: PlateScene, factors: np.ndarray, inner: float = 1.0) -> PlateScene:
    """The outline stretched along its own axes, with all that is on it kept in proportion. Holes
    and patches are made `inner` times as large, and braces as long as the stretch makes them."""
    outline = scene.outline
    centre, turn = complex(*outline.center), np.exp(1j * np.radians(outline.rotation))

    def pulled(way: complex) -> complex:
        own = way / turn
        return complex(own.real * factors[0], own.imag * factors[1]) * turn

    def moved(at: Any) -> list[float]:
        z = centre + pulled(complex(*at) - centre)
        return _tidy([z.real, z.imag])

    def carried(shape: Shape) -> dict[str, Any]:
        box = shape.loop.points.min(axis=0), shape.loop.points.max(axis=0)
        middle = np.mean(box, axis=0)
        center = moved(middle) - inner * (middle - shape.center)
        return _stretched(shape, np.full(2, inner)) | {"center": _tidy(center)}

    def relaid(brace: Any) -> dict[str, Any]:
        way = pulled(np.exp(1j * np.radians(brace.rotation)))
        length, rotation = _tidy([brace.length * abs(way), np.angle(way, deg=True)])
        return brace.given() | {"at": moved(brace.at), "length": length, "rotation": rotation}

    given, changes = scene.given(), dict[str, Any](outline=_stretched(outline, factors))
    for key in given.keys() & ON_THE_PLATE:
        changes[key] = [each.given() | {"at": moved(each.at)} for each in given[key]]
    for key in given.keys() & {"holes", "patches", "braces"}:
        changes[key] = [*map(relaid if key == "braces" else carried, given[key])]
    if scene.drive and "at" in scene.drive.given():
        changes["drive.at"] = moved(scene.drive.at)
    return scene.edited(changes)
