"""Tasks that a worker can import."""

import os
import time
from dataclasses import dataclass


@dataclass
class Echo:
    word: str
    seconds: float = 0
    megabytes: int = 0
    exit_code: int = 0

    def run(self, tool):
        held = b"x" * (self.megabytes * 1_000_000)
        time.sleep(self.seconds)
        if self.exit_code:
            os._exit(self.exit_code)
        return tool["prefix"] + self.word + held[:0].decode()
