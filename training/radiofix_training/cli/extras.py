"""Telling the user which extra a command needs."""

from collections.abc import Iterator
from contextlib import contextmanager

from radiofix.errors import RadiofixError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap a command's imports in this."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise RadiofixError(
            f"this command needs the {extra!r} extra ({error.name} is not installed); "
            f"in the radiofix folder, run `make install` or `pip install '.[{extra}]'`"
        ) from error
