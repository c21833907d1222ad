"""Good and bad variants of a bundle, to swap in under a running service."""

from dataclasses import replace

from radiofix.files.bundle import read_bundle, write_bundle


def write_variant(source, path, seed=0, **card):
    """The same model under another version, which is returned."""
    bundle = read_bundle(source)
    variant = replace(bundle, card={**bundle.card, "seed": seed, **card})
    write_bundle(variant, path)
    return variant.version


def truncate(path):
    member = path / "member-00.onnx"
    member.write_bytes(member.read_bytes()[:-100])
