"""Keeps the registry in step with a folder of bundles."""

import logging
import shutil
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from radiofix.api.registry import Model, Registry
from radiofix.errors import BundleError, RadiofixError
from radiofix.files.bundle import MANIFEST, read_bundle, write_bundle
from radiofix.localisation.geo import georeference
from radiofix.localisation.localiser import Localiser
from radiofix.power.neural import PowerNet

POLL_S = 1.0
_SETTLE_S = 0.3
_POLLS_BEFORE_REMOVAL = 3  # A bundle is briefly absent while it is being replaced.
_POLLS_BEFORE_RETRY = 30  # A load may have failed for want of memory or file handles.

_Stamp = frozenset[tuple[str, int, int, int]]

log = logging.getLogger(__name__)


class Watcher:
    """Polls, because file events do not cross network mounts or Kubernetes volumes.

    spares: where to keep a copy of each bundle that is served. A worker that replaces a dead one
    starts from those, and so serves the old model even while the folder holds a bad new one.
    """

    def __init__(
        self,
        folder: Path,
        registry: Registry,
        count_load: Callable[[str, bool], None],
        spares: Path | None = None,
    ) -> None:
        self._folder, self._spares = folder.absolute(), spares
        self._is_one_bundle = (folder / MANIFEST).exists()
        self._registry, self._count_load = registry, count_load
        self._models: dict[str, Model] = {}
        self._stamps: dict[str, _Stamp] = {}
        self._polls_refused: Counter[str] = Counter()
        self._polls_absent: Counter[str] = Counter()

    def load_all(self) -> None:
        """At start-up, when a bad bundle is a BundleError."""
        for name, path in self._bundles().items():
            self._stamps[name] = _stamp(path)
            self._load(path)
        if not self._models:
            log.warning("no bundle yet", extra={"folder": str(self._folder)})
        self._publish()
        self._registry.settle()

    def resume(self) -> None:
        """In place of `load_all`, for a worker that replaces another."""
        for path in self._spares.glob("[!.]*") if self._spares else ():
            self._models[path.name] = _open(path)
            self._stamps[path.name] = frozenset()
        self.poll()

    def poll(self) -> None:
        """Call it every `POLL_S`, off the event loop."""
        try:
            bundles = self._bundles()
        except OSError as error:
            bundles = {name: self._folder / name for name in self._stamps}
            log.error("cannot list the models folder", extra={"cause": str(error)})
        else:
            for name, path in bundles.items():
                self._refresh(name, path)
        for name in list(self._stamps):
            self._polls_absent[name] = 0 if name in bundles else self._polls_absent[name] + 1
            if self._polls_absent[name] >= _POLLS_BEFORE_REMOVAL:
                self._remove(name)
        self._publish()
        self._registry.settle()

    def _bundles(self) -> dict[str, Path]:
        paths = [self._folder] if self._is_one_bundle else sorted(self._folder.iterdir())
        return {
            path.name: path
            for path in paths
            if not path.name.startswith(".")  # Drafts that are still being written.
            and any(name == MANIFEST or name.endswith(".onnx") for name, *_ in _stamp(path))
        }

    def _refresh(self, name: str, path: Path) -> None:
        stamp = _stamp(path)
        changed = stamp != self._stamps.get(name)
        if not changed:
            if name not in self._polls_refused:
                return
            self._polls_refused[name] += 1
            if self._polls_refused[name] % _POLLS_BEFORE_RETRY:
                return
        try:
            self._load(path)
        except RadiofixError as error:
            time.sleep(_SETTLE_S)
            if _stamp(path) != stamp:
                return  # It is still being copied in.
            if changed:
                self._polls_refused[name] = 0
                self._count_load(name, False)
                log.error("bundle refused", extra={"model": name, "cause": str(error)})
        else:
            self._polls_refused.pop(name, None)
        self._stamps[name] = stamp

    def _load(self, path: Path) -> None:
        old = self._models.get(path.name)
        self._models[path.name] = model = _open(path, old)
        if model is old:
            return
        self._publish()
        self._count_load(model.name, True)
        log.info("model loaded", extra={"model": model.name, "version": model.version})
        if self._spares:
            try:
                if (bundle := read_bundle(path)).version == model.version:
                    write_bundle(bundle, self._spares / model.name)
            except (OSError, BundleError) as error:
                log.warning("no spare copy kept", extra={"model": model.name, "cause": str(error)})

    def _remove(self, name: str) -> None:
        for records in (self._models, self._stamps, self._polls_refused, self._polls_absent):
            records.pop(name, None)
        if self._spares:
            shutil.rmtree(self._spares / name, ignore_errors=True)
        log.info("model removed", extra={"model": name})

    def _publish(self) -> None:
        self._registry.publish(self._models, frozenset(self._polls_refused))


def _open(path: Path, old: Model | None = None) -> Model:
    """Check a bundle and warm it up, unless it is the version that is already being served."""
    try:
        bundle = read_bundle(path)
        if old and old.version == bundle.version:
            return old
        if bundle.kind == "power":
            return PowerNet.load(path)
        localiser = Localiser.load(path)
        if localiser.card.anchor:
            georeference(localiser.card.anchor)
        return localiser
    except BundleError:
        raise
    except Exception as error:  # Files that match their hashes can still hold anything at all.
        raise BundleError(f"bundle {path.name!r} cannot be run: {error!r}") from error


def _stamp(path: Path) -> _Stamp:
    """Changes whenever a file in the folder does. Empty for what cannot be read as a folder."""
    try:
        files = ((file.name, file.stat()) for file in path.iterdir() if file.exists())
        return frozenset((name, s.st_ino, s.st_size, s.st_ctime_ns) for name, s in files)
    except OSError:
        return frozenset()
