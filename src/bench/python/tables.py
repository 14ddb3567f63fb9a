"""Regression on tables in mixed units, and filling their missing cells, beside scikit-learn."""

import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from peers import Array

SEEDS = 20
ROWS, INPUTS, TARGETS, RANK = 120, 40, 6, 3


def save(values: Array, path: Path) -> None:
    pd.DataFrame(values).add_prefix("column ").to_csv(path, index=False)


def correlated(random: np.random.Generator, rows: int, kind: str) -> Array:
    """Columns that share five factors, or that each follow their neighbour, in mixed units."""
    x = random.standard_normal((rows, INPUTS))
    if kind == "factors":
        x += random.standard_normal((rows, 5)) @ random.standard_normal((5, INPUTS))
    else:
        x = x @ np.linalg.cholesky(0.8 ** np.abs(np.subtract.outer(*[np.arange(INPUTS)] * 2))).T
    return x


def units(random: np.random.Generator, values: Array) -> Array:
    return np.asarray((values + 3) * 10 ** random.uniform(-3, 3, values.shape[1]))


def regression(seed: int) -> tuple[Array, Array]:
    random = np.random.default_rng(seed)
    x = correlated(random, ROWS + 2000, "factors" if seed % 2 else "chain")
    y = x @ random.standard_normal((INPUTS, RANK)) @ random.standard_normal((RANK, TARGETS))
    y += 0.2 * y.std(axis=0) * random.standard_normal(y.shape)
    return units(random, x), units(random, y)


def with_gaps() -> dict[str, tuple[Array, Array]]:
    climate = pd.read_csv(Path(os.environ["BAYESRISK_DATA"]) / "climate/X_obs.csv")
    found = {}
    for seed in range(5):
        random = np.random.default_rng(100 + seed)
        for kind, whole in {
            "factors": units(random, correlated(random, ROWS, "factors")),
            "chain": units(random, correlated(random, ROWS, "chain")),
            "climate": climate.to_numpy(float)[:, 3 * seed :: 22],
        }.items():
            found[f"{kind}{seed}"] = (
                whole,
                np.where(random.random(whole.shape) < 0.1, np.nan, whole),
            )
    return found


def main(class_path: str) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    problems, gaps = [regression(seed) for seed in range(SEEDS)], with_gaps()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for seed, (x, y) in enumerate(problems):
            save(x[:ROWS], folder / f"x{seed}.csv")
            save(y[:ROWS], folder / f"y{seed}.csv")
            np.save(folder / f"new{seed}.npy", x[ROWS:])
        for key, (_, holed) in gaps.items():
            save(holed, folder / f"{key}.csv")
        java = ["java", "-cp", class_path, "io.github.bayesrisk.bench.Tables", name, str(SEEDS)]
        lines = subprocess.check_output([*java, *gaps], text=True).splitlines()
        predicted = [np.load(folder / f"predicted{seed}.npy") for seed in range(SEEDS)]
        filled = {key: np.load(folder / f"{key}.npy") for key in gaps}
    *ranks, seconds = np.array(lines[0].split(), float)
    report_regression(problems, predicted, ranks.count(RANK), seconds)
    report_filling(gaps, filled, float(np.median(np.array(lines[1].split(), float))))


def report_regression(
    problems: list[tuple[Array, Array]], predicted: list[Array], true_ranks: int, seconds: float
) -> None:
    rows = []
    for (x, y), ours in zip(problems, predicted, strict=True):
        search = GridSearchCV(
            make_pipeline(StandardScaler(), PLSRegression()),
            {"plsregression__n_components": [1, 2, 3, 4, 6, 8, 12, 16, 24, 32]},
            cv=KFold(4, shuffle=True, random_state=0),
        )
        start = time.perf_counter()
        search.fit(x[:ROWS], y[:ROWS])
        elapsed, truth = time.perf_counter() - start, y[ROWS:]
        covered = np.mean((ours[:, 1::3] <= truth) & (truth <= ours[:, 2::3]))
        scores = r2_score(truth, ours[:, ::3]), r2_score(truth, search.predict(x[ROWS:]))
        rows.append((*scores, covered, elapsed))
    own, theirs, coverage, times = np.array(rows).T
    print(f"R² {own.mean():.4f}, PLS {theirs.mean():.4f}; ahead on {np.sum(own > theirs)} seeds")
    print(f"true rank on {true_ranks} of {SEEDS}; 95% intervals cover {coverage.mean():.1%}")
    print(f"fit {1e3 * seconds:.1f} ms, PLS {1e3 * np.median(times):.0f} ms")


def report_filling(
    gaps: dict[str, tuple[Array, Array]], filled: dict[str, Array], seconds: float
) -> None:
    """The peer gets standardised columns, on which it does better."""
    errors: dict[str, list[tuple[float, float]]] = {}
    times = []
    for key, (whole, holed) in gaps.items():
        scaler = StandardScaler().fit(holed)
        start = time.perf_counter()
        theirs = scaler.inverse_transform(IterativeImputer().fit_transform(scaler.transform(holed)))
        times.append(time.perf_counter() - start)
        own, other = (
            np.sqrt(np.mean(((x - whole) / scaler.scale_)[np.isnan(holed)] ** 2))
            for x in (filled[key], theirs)
        )
        errors.setdefault(key[:-1], []).append((own, other))
    for kind, pairs in errors.items():
        own, other = np.mean(pairs, axis=0)
        print(f"filling {kind}: error {own:.3f} deviations, IterativeImputer {other:.3f}")
    print(f"filling {seconds:.2f} s, IterativeImputer {np.median(times):.2f} s")
