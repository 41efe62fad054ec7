"""Imports aiohttp in less memory."""

import importlib
import os
import sys


def import_lean_aiohttp() -> None:
    """Its client loads every root certificate twice, and a bridge with no URL never needs it."""
    os.environ.setdefault("FROZENLIST_NO_EXTENSIONS", "1")  # A megabyte of machine code, for lists filled once.
    sys.set_lazy_imports_filter(lambda importer, *_: importer == "aiohttp")
    sys.set_lazy_imports("all")
    try:
        importlib.import_module("aiohttp")
    finally:
        sys.set_lazy_imports("normal")
        sys.set_lazy_imports_filter(None)
