"""Small drawings, with the faults that real ones have. DXF coordinates are in millimetres."""

import ezdxf
import numpy as np
from plate_studio.solvers.drawings.part import Part
from plate_studio.solvers.formats.drawing_import import facts_of
from plate_studio.solvers.scene.imported_shapes import Choices

PAGE = 'width="400mm" height="300mm" viewBox="0 0 400 300"'
PEN = 'fill="none" stroke="red"'
PLATE = f'<rect x="20" y="30" width="300" height="200" {PEN}/>'
HOLE = f'<circle cx="100" cy="100" r="25" {PEN}/>'
BOX = [(0, 0), (300, 0), (300, 200), (0, 200)]


def svg(folder, body, page=PAGE, head="", name="part.svg"):
    spaces = (
        'xmlns="http://www.w3.org/2000/svg"'
        ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
    )
    (file := folder / name).write_text(f"{head}<svg {spaces} {page}>{body}</svg>", "utf-8")
    return file


def dxf(folder, draw, units=4, name="part.dxf", version="R2010"):
    document = ezdxf.new(version, units=units)
    draw(document.modelspace())
    document.saveas(file := folder / name)
    return file


def loose_plate(space, widest=0.7):
    """300 x 200 with two round corners and a hole, in 24 loose pieces on two layers."""
    random = np.random.default_rng(0)
    runs = [((0, 0), (280, 0)), ((300, 20), (300, 180)), ((280, 200), (0, 200)), ((0, 200), (0, 0))]
    sides = [np.linspace(a, b, n + 1) for (a, b), n in zip(runs, (7, 4, 7, 4), strict=True)]
    lines = [side[n : n + 2] for side in sides for n in range(len(side) - 1)]
    for n in random.permutation(len(lines)):
        (a, b), layer = lines[n], {"layer": ("body", "waist")[n % 2]}
        b = b - (b - a) / np.hypot(*(b - a)) * (widest if n == 3 else random.uniform(0.1, 0.6))
        if n % 5:
            space.add_line(*[a, b][:: random.choice([1, -1])], dxfattribs=layer)
        else:
            space.add_open_spline(np.linspace(a, b, 4), dxfattribs=layer)
    space.add_arc((280, 20), 20, 270, 0)
    space.add_arc((280, 180), 20, 0, 90)
    space.add_circle((100, 100), 25)


def facts(file, **choices):
    return facts_of(Part(Choices.of({"path": file} | choices)))


def measures(found):
    """Width, height and area in millimetres, and the number of holes."""
    return 1e3 * found["width_m"], 1e3 * found["height_m"], 1e6 * found["area_m2"], found["holes"]
