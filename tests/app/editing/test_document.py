"""A document's undo history and its file."""

from plate_studio.app.editing import document as documents
from plate_studio.app.editing.document import Document
from scenes import plate


def set_width(document, width):
    document.scene = document.scene.edited({"outline.width": width})
    document.commit(f"Width {width}")


def test_edits_are_undone_and_redone_and_a_new_one_ends_the_redoing():
    document = Document(plate())
    document.commit("Nothing")
    assert (document.undo_label, document.is_modified) == (None, False)
    set_width(document, 0.4)
    set_width(document, 0.5)
    document.undo()
    assert (document.undo_label, document.redo_label) == ("Width 0.4", "Width 0.5")
    document.undo()
    assert (document.scene.outline.width, document.is_modified) == (0.3, False)
    document.redo()
    assert (document.scene.outline.width, document.is_modified) == (0.4, True)
    set_width(document, 0.6)
    assert document.redo_label is None


def test_a_full_history_drops_its_oldest_steps_but_never_the_last(monkeypatch):
    monkeypatch.setattr(documents, "MAX_HISTORY_BYTES", 1)
    document = Document(plate())
    set_width(document, 0.4)
    set_width(document, 0.5)
    document.undo()
    assert (document.scene.outline.width, document.undo_label) == (0.4, None)


def test_a_saved_file_is_read_back_and_a_change_by_another_program_is_seen(tmp_path):
    document = Document(plate())
    set_width(document, 0.4)
    file = tmp_path / "mine.toml"
    document.save(file)
    assert Document.read(file).scene.outline.width == 0.4
    assert (document.is_modified, document.has_changed_on_disk()) == (False, False)
    file.write_text(f"# A note\n{file.read_text()}")
    assert document.has_changed_on_disk()
