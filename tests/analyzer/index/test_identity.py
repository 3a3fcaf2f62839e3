"""The extractor's hash covers all that the worker is built from. A file that it missed could change the facts, and
the stored ones would be kept."""
import os
import re
import unittest
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
HASHED = {Path(name).resolve() for name in os.environ["HASHED_FILES"].split(":")}


def needed_by(path):
    """What a file includes or embeds, and for a header the files of its folder that define what it declares."""
    text = path.read_text()
    needed = {REPOSITORY / name.removesuffix(".inc") for name in re.findall(r'#include "(.*)"', text)}
    declared = set(re.findall(r"(?m)^\w[\w *]*\b(\w+)\(", text)) if path.suffix == ".h" else set()
    for source in path.parent.glob("*.c") if declared else []:
        if declared & set(re.findall(r"(?m)^(?!static)\w[\w *]*\b(\w+)\(", source.read_text())):
            needed.add(source)
    return {file for file in needed if file.exists()}


def worker_files():
    found, waiting = set(), {REPOSITORY / "analyzer/extract/worker/main.c"}
    while waiting:
        found |= waiting
        waiting = {needed for path in waiting for needed in needed_by(path)} - found
    return found


class Identity(unittest.TestCase):
    def test_every_file_of_the_worker_is_hashed(self):
        files = worker_files()
        self.assertLessEqual({"facts_encode.c", "bytes.c", "statement.c", "gpu_prelude.txt"}, {f.name for f in files})
        self.assertEqual(files - HASHED, set())
