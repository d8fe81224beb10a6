"""Derive and verify the mathematics of the linear model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symlm.errors import InputError, SymlmError

if TYPE_CHECKING:
    pass

# Each job is imported on first use, so that none pays for another's libraries.
_HOMES: dict[str, str] = {}

__all__ = ["InputError", "SymlmError"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'symlm' has no attribute {name!r}")
    globals()[name] = getattr(import_module(_HOMES[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
