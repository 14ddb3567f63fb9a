/** What a trained network consists of, in a form that needs no PyTorch. */
package io.github.bayesrisk.internal.network;
