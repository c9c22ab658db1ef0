"""Run `corpusmith` so that it stops, as at Ctrl-C, when the workbench is gone.

Its first argument is the workbench's process id.
"""

import runpy
import signal
import sys

from corpusmith.crawl.workers.process import end_with

if __name__ == "__main__":
    end_with(int(sys.argv.pop(1)), signal.SIGINT)
    runpy.run_module("corpusmith", run_name="__main__")
