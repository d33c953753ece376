import subprocess
import sys

import pytest

FORK_AMID_A_MEASUREMENT = """
import os, signal, threading, warnings
import gpuseg
from gpuseg.image.intensities import Intensities

warnings.simplefilter("ignore")
image, apply = gpuseg.datasets.noisy_object((48, 48), noise=0.1)[0], Intensities.apply
inside, forked = threading.Event(), threading.Event()

def held(*arguments):
    if threading.current_thread() is not threading.main_thread():
        inside.set()
        forked.wait()
    return apply(*arguments)

Intensities.apply = held
threading.Thread(target=gpuseg.segment, args=(image,)).start()
inside.wait()
if not (child := os.fork()):
    signal.alarm(60)
    os._exit(not gpuseg.segment(image).mask.any())
forked.set()
assert os.waitpid(child, 0)[1] == 0
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_child_forked_while_another_thread_segments_can_segment():
    subprocess.run(
        [sys.executable, "-c", FORK_AMID_A_MEASUREMENT], check=True, env={"GPUSEG_BACKEND": "numpy"}
    )
