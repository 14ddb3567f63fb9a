"""A new Python process up to its first map, to be timed from outside."""

import sys

import numpy as np

x = np.load(sys.argv[1])
x = x.reshape(len(x), -1) / (255 if x.dtype == np.uint8 else 1)
values = np.linalg.eigh(x.T @ x / len(x)).eigenvalues
print(values.sum() - (values[-4:] ** 2 / (values[-4:] + 0.05**2)).sum())
