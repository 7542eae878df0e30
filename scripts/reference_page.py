"""Prints docs/scene-keys.md from the scene models. Run it with .venv/bin/python."""

from typing import Any

from plate_studio.solvers.scene import edges, materials, shapes
from plate_studio.solvers.scene import imported_shapes as drawn
from plate_studio.solvers.scene.laplace import boundary_conditions as data
from plate_studio.solvers.scene.laplace import schema as laplace
from plate_studio.solvers.scene.plate import attachments as fittings
from plate_studio.solvers.scene.plate import loads as loading
from plate_studio.solvers.scene.plate import schema as plate
from plate_studio.solvers.scene.schema import Table, reader_of
from plate_studio.solvers.scene.waves import media, sources
from plate_studio.solvers.scene.waves import schema as waves

TABLES: dict[str, type[Table]] = {
    "A plate's top level": plate.PlateScene,
    "`[outline]` and `[[holes]]`": edges.Boundary,
    **{f'`shape = "{name}"`': shape for name, shape in shapes.SHAPES.items()},
    '`shape = "file"`': drawn.Choices,
    "A path's `segments`": shapes.Segment,
    "`stretches`": edges.Stretch,
    "A springy edge": edges.Spring,
    "`[plate]`": plate.Plate,
    "`material` as a table": materials.Material,
    "`[[pins]]`": fittings.Pin,
    "`[[patches]]`": fittings.Patch,
    "`[[braces]]`": fittings.Brace,
    "`[[masses]]`": fittings.Mass,
    "`[[fingers]]`": fittings.Finger,
    "`[static]`": loading.Static,
    "`[[loads]]`": loading.Load,
    "`[drive]`": loading.Drive,
    "`[[strikes]]`": plate.Strike,
    "A plate's `[[probes]]`": plate.Probe,
    "`[[microphones]]`": plate.Microphone,
    "A plate's `[run]`": plate.Run,
    "A wave tank's top level": waves.WaveScene,
    "`[tank]`": waves.Tank,
    "`[[regions]]`": waves.Patch,
    "`medium` as a table": media.Medium,
    "`[[sources]]`": sources.Source,
    "A tank's `[[probes]]`": waves.Probe,
    "`[[profiles]]`": waves.Profile,
    "A tank's `[run]`": waves.Run,
    "A Laplace scene's top level": laplace.LaplaceScene,
    "Its `[outline]` and `[[holes]]`": data.Hole,
    "A datum": data.Datum,
    "Its `stretches`": data.Stretch,
    "`[medium]`": laplace.Medium,
    "Its `[[probes]]`": laplace.Probe,
    "Its `[run]`": laplace.Run,
}


def accepted(field: Any) -> str:
    if longest := next((m.max_length for m in field.metadata if hasattr(m, "max_length")), 0):
        return f"up to {longest:,} {'characters' if field.annotation is str else 'entries'}"
    return reader.describe() if (reader := reader_of(field)) else ""


def default(field: Any) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, (), "") or isinstance(field.default, Table):
        return ""
    if dimension := getattr(reader_of(field), "dimension", None):
        return dimension.show(field.default)
    if isinstance(field.default, bool):
        return str(field.default).lower()
    return f"`{field.default}`".translate(str.maketrans("()", "[]"))


print("# Scene keys\n")
print(
    "Made from the scene models by `scripts/reference_page.py`. [Scenes](scenes.md) has examples."
)
for title, table in TABLES.items():
    print(f"\n## {title}\n\n{(table.__doc__ or '').replace('|', chr(0x2223))}\n")
    print("| Key | Accepts | Default | Meaning |\n|---|---|---|---|")
    for name, field in table.model_fields.items():
        if not (table in shapes.SHAPES.values() and name in shapes.Shape.model_fields):
            cells = f"`{field.alias or name}`", accepted(field), default(field), field.description
            print("|", " | ".join(cell or "" for cell in cells), "|")

print("\n## The material library\n")
print("| Name | ρ, kg/m³ | E, and for wood E across and G | ν | T60 | Source |")
print("|---|---|---|---|---|---|")
for name, entry in materials.library().items():
    decay = ", ".join(f"{time} at {frequency}" for frequency, time in entry["decay"])
    values = (
        entry["density"],
        ", ".join(value for key, value in entry.items() if "modulus" in key),
        entry["poisson_ratio"],
        decay,
        entry["source"],
    )
    print(f"| `{name}` |", " | ".join(map(str, values)), "|")

print("\n## The media of a tank\n")
print("A solid is taken as a fluid with its speed of compression: it carries no shear.\n")
print("| Name | Speed, m/s | Density, kg/m³ | Source |\n|---|---|---|---|")
for name, entry in media.library().items():
    print(f"| `{name}` | {entry['speed']} | {entry['density']} | {entry['source']} |")
