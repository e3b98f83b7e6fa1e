import subprocess
import sys

from tests.helpers import ROOT

SCRIPT = """
import multiprocessing, sys, threading
import formulaic_select as fs

class Redirect:
    write = flush = lambda *_: None

class Terminal(Redirect):
    isatty = lambda _: True

for stream in Redirect(), Terminal(), None:
    sys.stderr = stream
    fs.ridge("mpg ~ wt", fs.load_dataset("mtcars"), cv=3)
sys.stderr = sys.__stderr__
print(multiprocessing.get_start_method(allow_none=True), threading.active_count())
"""


def test_progress_takes_any_stream_and_leaves_the_process_alone():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=ROOT, text=True)
    assert printed.split() == ["None", "1"]
