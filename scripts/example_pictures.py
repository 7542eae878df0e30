"""Draws the gallery's picture of each example, or of those named. Run it with .venv/bin/python."""

import sys

from plate_studio.app.render.offscreen import Framing, OffscreenCanvas
from plate_studio.app.render.style import Look
from plate_studio.solvers import example_names, load_scene, start
from plate_studio.solvers.formats.scene_files import example_file
from plate_studio.solvers.gpu import shared_gpu
from plate_studio.solvers.results.simulation import has_reached

SIZE = (160, 108)

gpu = shared_gpu()
for name in sys.argv[1:] or example_names():
    scene = load_scene(example_file(name))
    simulation = start(scene, "cpu", watched=True)
    time = simulation.onset + 0.4 * simulation.period
    if scene.kind == "waves":  # when a pulse is half way across, or a tone has filled the tank
        is_steady = scene.sources[0].signal == "tone"
        time = 0.03 if is_steady else 1.5 / scene.sources[0].frequency + scene.tank.width / 600
    if getattr(scene, "drive", None):  # when the sand has settled
        time = 6
    if not simulation.duration:
        time = float("inf")
    while not has_reached(simulation, time):
        simulation.advance(until=time)
    look = Look(contours=not simulation.duration, hidden=frozenset({"charge", "field line"}))
    picture = OffscreenCanvas(gpu, Framing(look=look, ground="#2c313a")).bare(
        simulation.field(gpu), SIZE, 0.7, margin=12
    )
    picture.save(example_file(name).with_suffix(".png"), optimize=True)
