import pytest
from plate_studio.app.export import results
from plate_studio.solvers import simulate
from scenes import plate


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_failed_write_leaves_the_earlier_results_whole(tmp_path, monkeypatch):
    results.write_results(simulate(plate(), "cpu"), tmp_path, {}, with_scene=True)
    before = contents(tmp_path)

    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(results.soundfile, "SoundFile", full_disk)
    with pytest.raises(OSError, match="No space"):
        results.write_results(simulate(plate(cells=30), "cpu"), tmp_path, {}, with_scene=True)
    assert contents(tmp_path) == before


def test_a_silent_run_takes_away_an_earlier_runs_sound_but_not_a_strangers(tmp_path):
    silent = simulate(plate(microphones=[]), "cpu")
    (tmp_path / "sound.wav").write_text("mine")
    results.write_results(silent, tmp_path, {}, with_scene=True)
    assert (tmp_path / "sound.wav").read_text() == "mine"
    results.write_results(simulate(plate(), "cpu"), tmp_path, {}, with_scene=True)
    summary = results.write_results(silent, tmp_path, {}, with_scene=True)
    assert sorted(contents(tmp_path)) == summary["files"]
    assert "sound.wav" not in summary["files"]
