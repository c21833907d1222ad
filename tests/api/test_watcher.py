import json
import shutil
from dataclasses import replace

import pytest

from radiofix.api.registry import Registry
from radiofix.api.watcher import Watcher
from radiofix.errors import BundleError, InputError
from radiofix.files.bundle import read_bundle, write_bundle
from tests.api.bundles import truncate, write_variant


class Watched:
    """A folder that holds one good bundle, `site`, and a watcher that is polled by hand."""

    def __init__(self, folder, source):
        self.folder, self.site, self.loads = folder, folder / "site", []
        self.first = write_variant(source, self.site)
        self.registry = Registry(None, None)
        self.watcher = Watcher(folder, self.registry, lambda *load: self.loads.append(load))

    def after(self, polls=1):
        for _ in range(polls):
            self.watcher.poll()
        return {name: model.version for name, model in self.registry.localisers.items()}


@pytest.fixture
def watched(tmp_path, paper_bundle):
    return Watched(tmp_path / "models", paper_bundle)


def edit_manifest(path, **fields):
    manifest = path / "manifest.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), **fields}))


def replace_file(path, name, content):
    bundle = read_bundle(path)
    write_bundle(replace(bundle, files={**bundle.files, name: content}), path)


DAMAGE = {
    "does not match its hash": truncate,
    "format version 99": lambda path: edit_manifest(path, format_version=99),
    "probes": lambda path: edit_manifest(path, origin_m=[500, 500]),
    "manifest.json": lambda path: (path / "manifest.json").unlink(),
    "site": lambda path: replace_file(path, "site.npz", b"not an archive"),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_bad_bundle_stops_the_start_with_the_cause(watched, cause):
    DAMAGE[cause](watched.site)
    with pytest.raises(BundleError, match=cause):
        watched.watcher.load_all()


def test_drafts_and_other_things_in_the_folder_are_left_alone(watched):
    truncate(shutil.copytree(watched.site, watched.folder / ".site.draft"))
    (watched.folder / "examples").mkdir()
    (watched.folder / "notes.txt").touch()
    (watched.folder / "dangling").symlink_to("nowhere")
    watched.watcher.load_all()
    assert watched.after() == {"site": watched.first}


def test_good_then_bad_twice_then_good(watched, paper_bundle):
    watched.watcher.load_all()
    for _ in range(2):
        truncate(watched.site)
        assert watched.after(polls=3) == {"site": watched.first}
        assert watched.registry.refused == {"site"}
    last = write_variant(paper_bundle, watched.site, seed=1)
    assert watched.after() == {"site": last}
    assert [served for _, served in watched.loads] == [True, False, False, True]
    assert not watched.registry.refused


def test_bundles_come_and_go_but_a_moment_away_is_no_removal(watched, paper_bundle):
    watched.watcher.load_all()
    second = write_variant(paper_bundle, watched.folder / "second", seed=1)
    shutil.rmtree(watched.site)
    assert watched.after() == {"site": watched.first, "second": second}
    assert watched.after(polls=2) == {"second": second}


def test_a_localiser_that_was_alone_stays_the_default_when_others_join(
    watched, paper_bundle, caplog
):
    watched.watcher.load_all()
    for seed, name in enumerate(["another", "third"], 1):
        write_variant(paper_bundle, watched.folder / name, seed)
    watched.after(polls=2)
    assert watched.registry.localiser(None).name == "site"
    assert caplog.text.count("--default-model") == 1
    shutil.rmtree(watched.site)
    watched.after(polls=3)
    with pytest.raises(InputError, match="name the localiser"):
        watched.registry.localiser(None)


def test_localisers_that_start_together_have_no_default(watched, paper_bundle):
    write_variant(paper_bundle, watched.folder / "another", seed=1)
    watched.watcher.load_all()
    with pytest.raises(InputError, match="name the localiser"):
        watched.registry.localiser(None)


def test_models_keep_serving_while_their_folder_cannot_be_listed(watched):
    watched.watcher.load_all()
    watched.folder.rename(watched.folder.with_name("unmounted"))
    assert watched.after(polls=5) == {"site": watched.first}
