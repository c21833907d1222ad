"""The bundle: a folder with a manifest and the files that it lists by hash."""

import hashlib
import io
import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

from radiofix.errors import BundleError
from radiofix.files.atomic import staged

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Kind = Literal["localiser", "power"]
Card = TypeVar("Card", bound=BaseModel)


class _Versioned(BaseModel):
    """All that this release may assume of a later one's manifest."""

    format_version: int


class _Manifest(_Versioned):
    """What every manifest has. Its other fields are the card, whose form depends on the kind."""

    model_config = ConfigDict(extra="allow")

    kind: Kind
    files: dict[Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")], str]


@dataclass(frozen=True)
class Bundle:
    """A bundle's contents, in memory."""

    name: str
    kind: Kind
    card: Mapping[str, Any]
    files: Mapping[str, bytes]

    @cached_property
    def manifest(self) -> dict[str, Any]:
        hashes = {name: _sha256(content) for name, content in sorted(self.files.items())}
        return {"format_version": FORMAT_VERSION, "kind": self.kind, **self.card, "files": hashes}

    @property
    def version(self) -> str:
        """A hash of the card and of every file."""
        return _sha256(json.dumps(self.manifest, sort_keys=True).encode())[:8]

    def parse_card(self, kind: Kind, form: type[Card]) -> Card:
        if self.kind != kind:
            raise BundleError(f"{self.name!r} is a {self.kind} bundle, not a {kind} bundle")
        try:
            return form.model_validate(self.card)
        except ValidationError as error:
            raise _invalid_manifest(self.name, error) from error

    def file(self, name: str) -> bytes:
        if name not in self.files:
            raise BundleError(f"bundle {self.name!r} lacks {name}")
        return self.files[name]

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        """The contents of a file made by `pack_arrays`."""
        with np.load(io.BytesIO(self.file(name)), allow_pickle=False) as archive:
            return dict(archive)


def pack_arrays(**arrays: NDArray[Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def read_bundle(path: Path) -> Bundle:
    """Read a bundle, checking its format version and the hash of every file."""
    name = path.absolute().name
    try:
        if not (path / MANIFEST).exists():
            raise BundleError(f"cannot open bundle {name!r}: {_why_no_manifest(path)}")
        manifest = _read_manifest(path)
        files = {file: (path / file).read_bytes() for file in manifest.files}
    except OSError as error:
        raise BundleError(f"cannot open bundle {name!r}: {error}") from error
    bundle = Bundle(name, manifest.kind, manifest.model_extra or {}, files)
    for file, digest in bundle.manifest["files"].items():
        if digest != manifest.files[file]:
            raise BundleError(f"bundle {name!r} is damaged: {file} does not match its hash")
    return bundle


def check_destination(path: Path) -> None:
    """Refuse a destination that holds anything but a bundle. Call it before long work, too."""
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        try:
            _read_manifest(path)
        except (OSError, BundleError) as error:
            raise BundleError(
                f"{path} exists and is not a bundle that this release can replace; "
                "choose another name or move it away"
            ) from error


def write_bundle(bundle: Bundle, path: Path) -> None:
    """Write a bundle whole or not at all. Files a user has put beside the old one's are kept."""
    path = path.resolve()
    check_destination(path)
    with staged(path) as draft:
        if (path / MANIFEST).exists():
            shutil.copytree(path, draft, symlinks=True)
            for file in [*_read_manifest(path).files, MANIFEST]:
                (draft / file).unlink(missing_ok=True)
        draft.mkdir(exist_ok=True)
        if taken := sorted(file.name for file in draft.iterdir() if file.name in bundle.files):
            raise BundleError(f"the new bundle would overwrite {path / taken[0]}; move that away")
        for file, content in bundle.files.items():
            (draft / file).write_bytes(content)
        (draft / MANIFEST).write_text(json.dumps(bundle.manifest, indent=1, allow_nan=False) + "\n")
        _swap_in(draft, path)


def _swap_in(draft: Path, path: Path) -> None:
    retired = draft.with_name(f"{draft.name}.old")
    try:
        if path.exists():
            path.rename(retired)
        draft.rename(path)
    finally:
        if retired.exists() and not path.exists():
            retired.rename(path)


def _read_manifest(path: Path) -> _Manifest:
    text = (path / MANIFEST).read_bytes()
    try:
        if (found := _Versioned.model_validate_json(text).format_version) != FORMAT_VERSION:
            raise BundleError(
                f"bundle {path.name!r} has format version {found} and this release "
                f"opens version {FORMAT_VERSION}; upgrade radiofix"
            )
        return _Manifest.model_validate_json(text)
    except ValidationError as error:
        raise _invalid_manifest(path.name, error) from error


def _why_no_manifest(path: Path) -> str:
    if not path.is_dir():
        return f"{path} is a file, not a folder" if path.exists() else f"there is no folder {path}"
    inside = sorted(manifest.parent.name for manifest in path.glob(f"*/{MANIFEST}"))
    hint = f"; choose one of the bundles inside it: {', '.join(inside[:8])}" if inside else ""
    return f"{path} has no {MANIFEST}{hint}"


def _invalid_manifest(name: str, error: ValidationError) -> BundleError:
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"])) or MANIFEST
    return BundleError(f"bundle {name!r} has an invalid manifest: {where}: {first['msg']}")


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
