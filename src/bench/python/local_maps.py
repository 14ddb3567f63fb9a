"""The figures of LocalMaps, and its time beside OpenCV's non-local means."""

import os
import subprocess
from collections.abc import Callable
from pathlib import Path

MAIN = "io.github.bayesrisk.bench.FittedMaps"
QUALITY = ["deblur", "denoise", "refine", "camera", "confocal", "operators", "signals", "routes"]

# OpenCV has an environment of its own, since it is large and nothing else needs it.
OPENCV = Path(os.environ.get("BAYESRISK_OPENCV", "target/opencv"))
PEER = """
import sys, time, cv2
photo = cv2.imread(sys.argv[1])
seconds = []
for _ in range(3):
    start = time.perf_counter()
    cv2.fastNlMeansDenoisingColored(photo, None, 5, 5)
    seconds.append(time.perf_counter() - start)
print(sorted(seconds)[1])
"""

type Java = Callable[..., str]


def speed(java: Java) -> None:
    python = OPENCV / "bin/python"
    if not python.exists():
        create = ["micromamba", "create", "-y", "-q", "-c", "conda-forge", "-p", str(OPENCV)]
        subprocess.run([*create, "py-opencv=4.13=headless*"], check=True)
    photo = Path(os.environ["BAYESRISK_DATA"], "real/camera-large/Canon5D2_fruit_Real.JPG")
    theirs = float(subprocess.check_output([python, "-c", PEER, photo]))
    *report, last = java(MAIN, "large").splitlines()
    ours = float(last)
    print(*report, sep="\n")
    print(f"5 megapixels: {ours:.2f} s; non-local means {theirs:.2f} s; {theirs / ours:.1f}×")
    print(java(MAIN, "fitting"), end="")


def run(wanted: list[str], java: Java) -> None:
    """Runs the tasks that are named, or all."""
    for task in wanted or [*QUALITY, "speed"]:
        if task == "speed":
            speed(java)
        else:
            print(java(MAIN, task), end="", flush=True)
