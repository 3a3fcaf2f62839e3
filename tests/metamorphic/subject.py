"""What a change is given, and what it gives back."""
from __future__ import annotations

import re
from dataclasses import dataclass
from random import Random
from typing import Dict, List

from case import Variant, is_outside
from tokens import Token

Files = Dict[str, List[Token]]


@dataclass
class Subject:
    """`files` has no outside file, and no conditional on FIXED."""

    variant: Variant
    files: Files
    seed: str

    def random(self, *about: object) -> Random:
        """Choices about one thing do not depend on how many others were made."""
        return Random(f"{self.seed} {self.variant.case} {about}")

    def outside_words(self) -> set[str]:
        return {word for name, text in self.variant.files.items() if is_outside(name) for word in words_in(text)}


def words_in(text: str) -> list[str]:
    return re.findall(r"\b[A-Za-z_]\w*", text)
