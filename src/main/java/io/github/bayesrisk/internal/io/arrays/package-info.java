/** Files of arrays: NumPy's, IDX, MAT, HDF5 and NIfTI. */
package io.github.bayesrisk.internal.io.arrays;
