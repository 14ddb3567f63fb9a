"""Runs each job under JMH and then its peers, one after another, and prints a Markdown table."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import any_operator
import designs
import jobs
import local_maps
import peers
import readers
import single_images
import solvers
import tables
from jobs import Answer, Job
from peers import Array

BUILD = Path("target/bench")
DATA = BUILD / "data"
CLASS_PATH = f"{BUILD / 'classes'}{os.pathsep}{(BUILD / 'classpath').read_text()}"
PACKAGE = "io.github.bayesrisk.bench"


def output_of(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE).stdout


def java(*arguments: str | Path) -> str:
    return output_of("java", "-cp", CLASS_PATH, *arguments)


def time_java(name: str) -> tuple[float, Array]:
    result = BUILD / "jmh.json"
    options = ["-p", f"job={name}", "-foe", "true", "-rf", "json", "-rff", str(result)]
    java("org.openjdk.jmh.Main", *options)
    iterations = json.loads(result.read_text())[0]["primaryMetric"]["rawData"][0]
    return statistics.median(iterations), np.load(DATA / "answer.npy")


def time_python[T](work: Callable[[], T]) -> tuple[float, T]:
    """As JMH does it: a warm-up, then the median of five rounds that each last a second or more."""
    rounds: list[float] = []
    while len(rounds) < (6 if sum(rounds) < 20 else 2):
        calls, start = 0, time.perf_counter()
        while calls == 0 or time.perf_counter() - start < 1:
            answer = work()
            calls += 1
        rounds.append((time.perf_counter() - start) / calls)
    return statistics.median(rounds[1:]), answer


def show(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{scale * seconds:.3g} {unit}"


def report(job: Job, ours: tuple[float, Array], peer: str, theirs: tuple[float, Answer]) -> None:
    answer = theirs[1][0] @ theirs[1][1] if isinstance(theirs[1], tuple) else theirs[1]
    expected, actual = (job.summary(a).ravel().astype(np.float64) for a in (answer, ours[1]))
    difference = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    if not difference <= job.tolerance:
        sys.exit(f"{job.title}: our answer differs from that of {peer} by {difference:.1e}")
    times = f"{show(ours[0])} | {peer} | {show(theirs[0])} | {theirs[0] / ours[0]:.3g}×"
    print(f"| {job.title} | {times} | {difference:.0e} |", flush=True)


def time_process(command: Callable[[], str]) -> tuple[float, Array]:
    seconds, output = time_python(command)
    return seconds, np.array(float(output.split("risk")[-1].split()[0]))


def cold_starts() -> None:
    for title, name in {"200×16": "small.npy", "2,000×784": "few.npy"}.items():
        path = DATA / name
        script = f'{PACKAGE}.ColdStart.main(new String[] {{"{path}"}})'
        python = time_process(partial(output_of, sys.executable, "src/bench/python/cold.py", path))
        for host, command in {
            "JVM": partial(java, f"{PACKAGE}.ColdStart", path),
            "JShell": partial(output_of, "jshell", "--class-path", CLASS_PATH, "-", text=script),
        }.items():
            job = Job(f"New {host} to first map, {title}", {})
            report(job, time_process(command), "new Python", python)


def mixture() -> None:
    """Two clusterings need not agree, so the check is that our PSNR is no worse."""
    train, test, observed = (
        np.load(DATA / f"{name}.npy") for name in ("train", "test", "observed")
    )
    test, observed = test.reshape(-1, 784), observed.reshape(-1, 784)
    ours, estimates = time_java("mixture")
    start = time.perf_counter()
    model = peers.cheapest_mixture(train.reshape(-1, 784) / 255)
    theirs = time.perf_counter() - start
    others = peers.posterior_mean(model, observed)
    quality = [np.median(jobs.psnr(test, x.reshape(-1, 784))) for x in (estimates, others)]
    if quality[0] < quality[1]:
        sys.exit(f"our mixture reaches {quality[0]:.2f} dB, and scikit-learn's {quality[1]:.2f}")
    times = f"{show(ours)} | scikit-learn, one EM step | {show(theirs)} | {theirs / ours:.3g}×"
    print(f"| Mixture of 16, 60,000×784 | {times} | {quality[0]:.2f} dB to its {quality[1]:.2f} |")


def against_limits(name: str, job: Job) -> None:
    """Two jobs that have no peer with the same answer, beside the least work that they must do."""
    ours, _ = time_java(name)
    if name == "fit":
        floats = np.load(DATA / "train.npy").reshape(-1, 784).astype(np.float32)
        limit, (least, _) = "ssyrk alone", time_python(lambda: floats.T @ floats)
    else:
        limit, (least, _) = "our affine map", time_java("affineApply")
    print(f"| {job.title} | {show(ours)} | {limit} | {show(least)} | {least / ours:.3g}× | |")


def network() -> None:
    """The two sides draw different noise and weights, so their errors agree only roughly."""
    home = Path(os.environ.get("BAYESRISK_TORCH", "target/torch"))
    if not home.exists():
        recipe = "src/bench/environment-torch.yml"
        output_of("micromamba", "create", "-y", "-q", "-p", home.absolute(), "-f", recipe)
    np.save(DATA / "axis.npy", peers.axis_blur(28))
    script = ("src/bench/python/network_peer.py", DATA / "train.npy", DATA / "axis.npy")
    sides = {"ours": partial(java, f"{PACKAGE}.Networks", "speed")} | {
        precision: partial(output_of, home / "bin/python", *script, precision)
        for precision in ("float32", "bfloat16")
    }
    runs = [[np.array(side().split(), float) for side in sides.values()] for _ in range(3)]
    ours, *others = np.median(runs, axis=0)
    job = Job("Train a network for 500 steps", {}, tolerance=0.1)
    for precision, theirs in zip(list(sides)[1:], others, strict=True):
        report(job, (ours[0], ours[1:]), f"PyTorch, {precision}", (theirs[0], theirs[1:]))


def spark() -> None:
    """MLlib is at its best on OpenBLAS with one thread a task, here that of the Python peers."""
    class_path = f"{BUILD / 'classes'}{os.pathsep}{(BUILD / 'classpath-with-spark').read_text()}"
    jvm = ["java", "-Xmx12g", "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED", "-cp", class_path]
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", OPENBLAS_NUM_THREADS="1")
    native = f"-Ddev.ludovic.netlib.blas.nativeLibPath={sys.prefix}/lib/libopenblas.so.0"
    print(output_of(*jvm, native, f"{PACKAGE}.Cluster"), end="", flush=True)
    in_java = "-Ddev.ludovic.netlib.blas.allowNative=false"
    print(output_of(*jvm, in_java, f"{PACKAGE}.Cluster", "peer"), end="")


def scale() -> None:
    train = jobs.read_idx(jobs.TRAIN)
    DATA.mkdir(parents=True, exist_ok=True)
    for count, side in (2000, 224), (20000, 128), (20000, 64):
        np.save(DATA / f"mosaics{side}.npy", jobs.mosaics(train, count, side))
    for copies in 1, 10, 46:
        np.save(DATA / f"copies{copies}.npy", np.tile(train, (copies, 1)))
    for copies in 1, 10:
        np.savez_compressed(DATA / f"copies{copies}.npz", np.tile(train, (copies, 1)))
    heaps = {"wide": "4g", "stream": "256m", "sketch": "4g", "excess": "4g", "repeat": "256m"}
    for task, heap in heaps.items():
        # A heap that is all resident from the start leaves native memory as the only thing to grow.
        resident = ["-Xms256m", "-XX:+AlwaysPreTouch"] if task == "repeat" else []
        print(f"-Xmx{heap}:", java(f"-Xmx{heap}", *resident, f"{PACKAGE}.Scale", task), flush=True)


def default_fit() -> None:
    for heap, *task in (
        ("1g", "errors", "photos", "breast60", "breast", "retina"),
        ("1g", "operators", "pixels", "hole", "downsampling", "tomography"),
        ("1g", "set68"),
        ("1g", "noisy"),
        ("3g", "huge"),
        ("4g", "cost", "photos", "breast", "retina", "fashion"),
    ):
        print(f"-Xmx{heap}:", java(f"-Xmx{heap}", f"{PACKAGE}.DefaultFit", *task), flush=True)


def main(wanted: list[str]) -> None:
    if wanted == ["scale"]:
        scale()
        return
    if wanted == ["spark"]:
        spark()
        return
    if wanted == ["lambda"]:
        print(java(f"{PACKAGE}.LambdaSweep"))
        return
    if wanted == ["gaps"]:
        print(java(f"{PACKAGE}.Gaps"))
        return
    if wanted == ["brain"]:
        print(java(f"{PACKAGE}.RealBrain"))
        return
    if wanted == ["quality"]:
        print(java(f"{PACKAGE}.Quality"))
        return
    if wanted[:1] == ["solvers"]:
        solvers.main(CLASS_PATH, wanted[1:])
        return
    if wanted[:1] == ["readers"]:
        readers.main(CLASS_PATH, wanted[1:])
        return
    if wanted[:1] == ["restoration"]:
        single_images.run(wanted[1:], java, time_python)
        return
    if wanted[:1] == ["local"]:
        local_maps.run(wanted[1:], java)
        return
    if wanted == ["tables"]:
        tables.main(CLASS_PATH)
        return
    if wanted == ["default"]:
        default_fit()
        return
    if wanted[:1] == ["designs"]:
        designs.run(java, wanted[1:] or ["speed", "fashion", "large", "lines"])
        return
    if wanted == ["operators"]:
        any_operator.run(java)
        return
    if wanted[:1] == ["errors"]:
        tasks = wanted[1:] or ["sums", "images", "saved", "noisy", "photons"]
        print(java(f"{PACKAGE}.TrueErrors", *tasks))
        return
    if wanted[:1] in (["networks"], ["features"]):
        print(java(f"{PACKAGE}.{wanted[0].title()}", *wanted[1:]))
        return
    available = jobs.prepare(DATA)
    names = [*available, "ssyrk", "mixture", "mixtureApply", "network", "plainEjml", "cold"]
    if not set(wanted) <= set(names):
        sys.exit(f"the jobs are {', '.join(names)}")
    print("| job | bayesrisk | peer | its time | speed-up | difference |\n" + "|---" * 6 + "|")
    for name in wanted or names:
        if name == "cold":
            cold_starts()
        elif name == "mixture":
            mixture()
        elif name == "ssyrk":
            against_limits("fit", available["fit"])
        elif name == "mixtureApply":
            against_limits(name, Job("Apply a mixture of 64 to 2,000 images", {}))
        elif name == "network":
            network()
        elif name == "plainEjml":
            report(available["fit"], time_java("fit"), "plain EJML", time_java(name))
        else:
            ours = time_java(name)
            for peer, work in {**available[name].peers, **available[name].matched(ours[1])}.items():
                report(available[name], ours, peer, time_python(work))


if __name__ == "__main__":
    main(sys.argv[1:])
