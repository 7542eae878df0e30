"""Draws the gallery's picture of each example, beside its file. Run it with .venv/bin/python."""

from plate_studio.app.render.offscreen import Framing, OffscreenCanvas
from plate_studio.solvers import example_names, load_scene, start
from plate_studio.solvers.gpu import shared_gpu
from plate_studio.solvers.scene.storage import example_file
from plate_studio.solvers.simulation import reached

SIZE = (160, 108)

gpu = shared_gpu()
for name in example_names():
    simulation = start(load_scene(example_file(name)), "cpu")
    time = simulation.onset + 0.4 * simulation.period
    while not reached(simulation, time):
        simulation.advance(until=time)
    picture = OffscreenCanvas(gpu, Framing(ground="#2c313a")).bare(
        simulation.field(gpu), SIZE, 0.7, margin=12
    )
    picture.save(example_file(name).with_suffix(".png"), optimize=True)
