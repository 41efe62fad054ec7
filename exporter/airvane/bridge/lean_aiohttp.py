"""Imports aiohttp without a megabyte of machine code, for lists that are filled once."""

import importlib
import os


def import_lean_aiohttp() -> None:
    os.environ.setdefault("FROZENLIST_NO_EXTENSIONS", "1")
    importlib.import_module("aiohttp")
