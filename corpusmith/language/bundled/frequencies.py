"""The bundled word frequencies of over a hundred languages."""

import json
from collections import Counter
from functools import cache
from importlib.resources import files
from io import BytesIO

import numpy as np


@cache
def word_frequencies() -> dict[str, Counter[str]]:
    arrays = np.load(BytesIO((files(__package__) / "background.npz").read_bytes()))
    return {code: Counter(words) for code, words in json.loads(arrays["words"].tobytes()).items()}
