"""The LLVM library, which Sionna RT needs to run without a GPU."""

from pathlib import Path

from radiofix.errors import RadiofixError

OLDEST_VERSION = 19  # On 15, Sionna RT 2.2 aborts the whole process at its first trace.


def newest_llvm(libraries: Path = Path("/usr/lib")) -> Path | None:
    """The newest that Debian or Ubuntu has installed. Dr.Jit, left alone, may take an older one."""
    found = libraries.glob("*-linux-gnu/libLLVM-[0-9][0-9].so")
    return max(found, key=lambda library: library.name, default=None)


def check_llvm(version: int | None) -> None:
    if version is None or version < OLDEST_VERSION:
        found = "none could be loaded" if version is None else f"found version {version}"
        raise RadiofixError(
            f"ray tracing needs LLVM {OLDEST_VERSION} or newer ({found}); on Debian or Ubuntu run "
            "`apt install libllvm19`, or set DRJIT_LIBLLVM_PATH to such a libLLVM"
        )
