# The peers of the benchmarks and of the file formats, and the tools that check our Python.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - libblas=*=*openblas
  - numpy=2.5
  - scipy=1.18
  - scikit-learn=1.9
  - scikit-image=0.26
  - pandas=3.0
  - cvxpy=1.9
  - sigpy=0.1.27
  - tifffile=2026
  - imagecodecs=2026
  - pillow=12
  - nibabel=5.4
  - h5py=3.16
  - mypy=1.20
  - ruff=0.16
