"""Files are written whole or not at all."""

import pytest
from plate_studio.solvers.core.files import replace_text, staged_folder


def test_a_failure_leaves_the_folder_as_it_was(tmp_path):
    def write_and_fail():
        with staged_folder(tmp_path) as scratch:
            (scratch / "old.txt").write_text("changed")
            (scratch / "new.txt").write_text("new")
            raise OSError("The disk is full")

    (tmp_path / "old.txt").write_text("old")
    with pytest.raises(OSError, match="full"):
        write_and_fail()
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"old.txt": "old"}


def test_replacing_a_text_keeps_a_link_and_the_permissions(tmp_path):
    file, link = tmp_path / "scene.toml", tmp_path / "link.toml"
    file.write_text("old")
    file.chmod(0o640)
    link.symlink_to(file)
    replace_text(link, "new")
    assert link.is_symlink()
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o640)
