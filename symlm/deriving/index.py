"""Searching the catalogue."""

import re
from difflib import get_close_matches

from symlm.deriving.catalogue import library
from symlm.deriving.catalogue.model import Derivation
from symlm.syntax.printer import show


def words_of(text: str) -> list[str]:
    """In lower case, and with British endings, so that either spelling finds an entry."""
    return [
        re.sub(r"iz(?=e|ing|ation)", "is", word).replace("center", "centr")
        for word in re.findall(r"[^\W_]+", text.lower())
    ]


def headline(derivation: Derivation) -> str:
    return " ".join(words_of(f"{derivation.name} {derivation.title} {derivation.keywords}"))


def searchable(derivation: Derivation) -> str:
    claims = [show(entry.claim) for entry in derivation.statements if not isinstance(entry.claim, Exception)]
    return " ".join([headline(derivation), *words_of(" ".join([derivation.topic, *claims]))])


def search(text: str) -> list[Derivation]:
    """The derivations in which each word, or failing that a word like it, starts a word."""
    texts = {derivation.name: f" {searchable(derivation)} " for derivation in library.catalogue()}
    known = sorted({word for words in texts.values() for word in words.split()})
    for word in words_of(text):
        stems = [word.removesuffix("s") if len(word) > 3 else word + " " * (len(word) < 3)]
        if not any(f" {stems[0]}" in f" {other} " for other in known):
            stems = get_close_matches(word, known, cutoff=0.8)
        texts = {name: words for name, words in texts.items() if any(f" {stem}" in words for stem in stems)}
    return [*map(library.load, texts)]


def suggestions(name: str) -> str:
    """A sentence that names the nearest derivations, or nothing."""
    near = get_close_matches(name, library.paths(), cutoff=0.75) or [found.name for found in search(name)][:5]
    near = near or get_close_matches(name, library.paths(), cutoff=0.55)
    listed = " or ".join(filter(None, [", ".join(near[:-1]), *near[-1:]]))
    return f"Did you mean {listed}? symlm derive --list shows them all." if near else ""
