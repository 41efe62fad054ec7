"""Whether an optional library is there, without the memory that importing it takes."""

import importlib.util


def is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:
        return False
