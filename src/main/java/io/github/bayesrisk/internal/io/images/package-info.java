/** Image files: TIFF stacks, PNG, JPEG and BMP, and folders of them. */
package io.github.bayesrisk.internal.io.images;
