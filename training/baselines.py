"""What the prose models are compared with. Plain Python, so that the benchmark needs no extras."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

_REQUEST_WORDS = re.compile(
    r"\b(?:security|vulnerability|breaking|bug|error|incorrect|wrong|consider|could|nit)\b"
)
_CATEGORY_WORDS = {
    "DOCS": re.compile(r"\b(?:documentation|docs?|docstring|readme)\b"),
    "STYLE": re.compile(r"\b(?:format\w*|lint\w*|style|nit)\b"),
}
_EPOCHS = 15


def keyword_actionable(text: str) -> bool:
    """The harvester spec's words for CRITICAL, MAJOR and MINOR."""
    return bool(_REQUEST_WORDS.search(text.lower()))


def keyword_category(text: str) -> str:
    found = (name for name, words in _CATEGORY_WORDS.items() if words.search(text.lower()))
    return next(found, "CORRECTNESS")


class TfIdf:
    """Words and pairs of words, into a logistic regression with balanced classes."""

    def __init__(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        counts = Counter(gram for text in texts for gram in set(_grams(text)))
        self._rarity = {g: math.log(len(texts) / n) + 1 for g, n in counts.items() if n > 1}
        sizes = Counter(labels)
        self._weights: dict[str, dict[str, float]] = {
            label: defaultdict(float) for label in sorted(sizes)
        }
        examples = list(zip(map(self._vector, texts), labels, strict=True))
        shuffle = random.Random(0).shuffle
        for epoch in range(_EPOCHS):
            shuffle(examples)
            for vector, label in examples:
                rate = 0.5 / (1 + epoch) * len(labels) / len(sizes) / sizes[label]
                for name, likelihood in self._likelihoods(vector).items():
                    step, weights = rate * ((name == label) - likelihood), self._weights[name]
                    for gram, value in vector.items():
                        weights[gram] += step * value

    def guess(self, text: str) -> str:
        likelihoods = self._likelihoods(self._vector(text))
        return max(likelihoods, key=likelihoods.__getitem__)

    def _vector(self, text: str) -> dict[str, float]:
        counts = Counter(gram for gram in _grams(text) if gram in self._rarity)
        vector = {gram: (1 + math.log(n)) * self._rarity[gram] for gram, n in counts.items()}
        norm = math.hypot(*vector.values())
        return {gram: value / norm for gram, value in vector.items()} | {"": 0.3}  # the bias

    def _likelihoods(self, vector: dict[str, float]) -> dict[str, float]:
        odds = {
            name: math.exp(sum(weights[gram] * value for gram, value in vector.items()))
            for name, weights in self._weights.items()
        }
        total = sum(odds.values())
        return {name: each / total for name, each in odds.items()}


def _grams(text: str) -> list[str]:
    words = re.findall(r"\w+|\?", text.lower())
    return [*words, *map(" ".join, pairwise(words))]
