"""What the window shows of a plate scene. No other module of the window knows the kind."""

from ...solvers import Scene
from ...solvers.scene.plate import PlateScene
from ...solvers.scene.units import LENGTH, TIME
from .canvas import Marker

# More markers of a sort than this go without their labels.
MOST_LABELS = 6


def markers(scene: Scene) -> list[Marker]:
    assert isinstance(scene, PlateScene)
    strikes = list(dict.fromkeys(strike.at for strike in scene.strikes))
    return [
        *(Marker("mdi6.pin", pin.at) for pin in scene.pins),
        *(Marker("mdi6.hammer", at, "strike" * (len(strikes) <= MOST_LABELS)) for at in strikes),
        *(
            Marker("mdi6.crosshairs", probe.at, probe.name * (len(scene.probes) <= MOST_LABELS))
            for probe in scene.probes
        ),
    ]


def facts(scene: Scene) -> dict[str, str]:
    assert isinstance(scene, PlateScene)
    material = scene.plate.material
    return {
        "Shape": scene.outline.shape,
        "Material": material if isinstance(material, str) else "your own",
        "Thickness": LENGTH.show(scene.plate.thickness),
        "Duration": TIME.show(scene.run.duration),
        "Microphones": str(len(scene.microphones)),
    }
