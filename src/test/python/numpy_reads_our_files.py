"""Runs the NumPy lines of docs/models.md on the files that NumpyExchangeTest left behind."""

import os
import re
from pathlib import Path

import numpy as np

(snippet,) = re.findall(r"```python\n(.*?)```", Path("docs/models.md").read_text(), re.DOTALL)
os.chdir("target/numpy-exchange")
names = {"np": np, "observed": np.load("observed.npy")}
exec(snippet, names)
np.testing.assert_allclose(names["estimate"], np.load("estimate.npz")["samples"], atol=1e-13)

model = np.load("deblur.npz", allow_pickle=False)
assert model["format_version"] == 3
assert "Gaussian blur of 9×12" in str(model["description"])
assert model["input_names"].tolist() == []
assert np.load("pixels.npy").dtype == np.uint8
np.testing.assert_array_equal(
    np.loadtxt("pixels.csv", delimiter=","), np.load("pixels.npy").reshape(200, -1) / 255
)
