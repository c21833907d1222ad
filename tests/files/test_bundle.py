import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pydantic import BaseModel

from radiofix.errors import BundleError
from radiofix.files.bundle import MANIFEST, Bundle, pack_arrays, read_bundle, write_bundle

OLD = Bundle("site", "localiser", {"seed": 1}, {"a.onnx": b"first", "b.onnx": b"second"})
NEW = Bundle("site", "localiser", {"seed": 2}, {"a.onnx": b"third", "c.onnx": b"fourth"})


@pytest.fixture
def path(tmp_path):
    write_bundle(OLD, tmp_path / "site")
    return tmp_path / "site"


def contents(folder):
    """Everything under a folder, hidden or not."""
    return {entry: entry.is_file() and entry.read_bytes() for entry in folder.rglob("*")}


def edit_manifest(path, **fields):
    (path / MANIFEST).write_text(json.dumps(json.loads((path / MANIFEST).read_text()) | fields))


def test_a_bundle_reads_back_as_written(path):
    assert read_bundle(path) == OLD


def test_the_folder_gives_the_name_and_the_contents_give_the_version(path):
    moved = read_bundle(path.rename(path.with_name("yard")))
    assert (moved.name, moved.version) == ("yard", OLD.version)
    assert replace(OLD, card=NEW.card).version != OLD.version
    assert replace(OLD, files={**OLD.files, "a.onnx": b"First"}).version != OLD.version


def test_arrays_keep_their_type_and_objects_are_never_pickled():
    northing_m = np.array([5_300_000.001])
    bundle = replace(OLD, files={"site.npz": pack_arrays(northing_m=northing_m)})
    np.testing.assert_array_equal(bundle.arrays("site.npz")["northing_m"], northing_m, strict=True)
    with pytest.raises(ValueError, match="pickle"):
        pack_arrays(things=np.array([{}]))


@pytest.mark.parametrize("content", [b"", b"firs", b"First"])
def test_a_damaged_file_is_named(path, content):
    (path / "a.onnx").write_bytes(content)
    with pytest.raises(BundleError, match=r"damaged: a\.onnx"):
        read_bundle(path)


@pytest.mark.parametrize("name", ["b.onnx", MANIFEST])
def test_a_missing_file_is_named(path, name):
    (path / name).unlink()
    with pytest.raises(BundleError, match=name):
        read_bundle(path)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("yard", "there is no folder"),
        ("site/a.onnx", "is a file"),
        (".", "bundles inside it: site"),
    ],
)
def test_a_path_that_is_no_bundle_is_told_for_what_it_is(path, name, message):
    with pytest.raises(BundleError, match=message):
        read_bundle(path.parent / name)


@pytest.mark.parametrize("content", [b"", b'{"format_version": 1, "ki', b"[]", b"\xff\xfe", b"{}"])
def test_a_damaged_manifest_is_refused(path, content):
    (path / MANIFEST).write_bytes(content)
    with pytest.raises(BundleError, match="invalid manifest"):
        read_bundle(path)


def test_a_manifest_cannot_list_a_file_outside_its_folder(path):
    (path.parent / "outside").write_bytes(b"first")
    edit_manifest(path, files={"../outside": OLD.manifest["files"]["a.onnx"]})
    with pytest.raises(BundleError, match="invalid manifest"):
        read_bundle(path)


@pytest.mark.parametrize("changes", [{}, {"kind": "beamformer", "files": ["a.onnx"]}])
def test_a_newer_format_asks_for_an_upgrade_whatever_else_has_changed(path, changes):
    edit_manifest(path, format_version=2, **changes)
    with pytest.raises(BundleError, match=r"format version 2 .* upgrade"):
        read_bundle(path)


def test_a_card_of_another_kind_or_form_is_refused():
    class Card(BaseModel):
        members: int

    with pytest.raises(BundleError, match="a localiser bundle, not a power bundle"):
        OLD.parse_card("power", Card)
    with pytest.raises(BundleError, match="members"):
        OLD.parse_card("localiser", Card)


def test_replacing_a_bundle_drops_its_old_files_and_keeps_the_users(path):
    (path / "notes").mkdir()
    (path / "notes" / "day-1.txt").write_text("rain")
    (path / "survey.npz").symlink_to("../survey.npz")
    write_bundle(NEW, path)
    assert read_bundle(path) == NEW
    assert not (path / "b.onnx").exists()
    assert (path / "notes" / "day-1.txt").read_text() == "rain"
    assert (path / "survey.npz").readlink() == Path("../survey.npz")
    assert list(path.parent.iterdir()) == [path]


def test_a_users_file_with_the_name_of_a_new_one_is_not_overwritten(path):
    (path / "c.onnx").write_text("mine")
    before = contents(path.parent)
    with pytest.raises(BundleError, match=r"overwrite .*c\.onnx"):
        write_bundle(NEW, path)
    assert contents(path.parent) == before


def test_writing_through_a_link_replaces_the_bundle_and_keeps_the_link(path):
    link = path.with_name("current")
    link.symlink_to(path)
    write_bundle(NEW, link)
    assert link.is_symlink()
    assert read_bundle(path) == NEW


def test_an_empty_folder_or_a_path_without_parents_takes_a_bundle(tmp_path):
    (tmp_path / "site").mkdir()
    for path in (tmp_path / "site", tmp_path / "new" / "models" / "site"):
        write_bundle(OLD, path)
        assert read_bundle(path) == OLD


@pytest.mark.parametrize("name", ["site", "site/thesis.tex", f"site/{MANIFEST}"])
def test_what_is_not_a_bundle_is_never_replaced(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"name": "another program"}')
    before = contents(tmp_path)
    with pytest.raises(BundleError, match="not a bundle"):
        write_bundle(NEW, tmp_path / "site")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("failure", [OSError("no space left"), KeyboardInterrupt()])
@pytest.mark.parametrize(
    ("step", "call"), [("write_bytes", 2), ("write_text", 1), ("rename", 1), ("rename", 2)]
)
def test_a_failure_at_any_step_leaves_the_old_bundle(path, monkeypatch, step, call, failure):
    before, real, calls = contents(path.parent), getattr(Path, step), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise failure
        return real(*arguments)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(type(failure)):
        write_bundle(NEW, path)
    assert contents(path.parent) == before
