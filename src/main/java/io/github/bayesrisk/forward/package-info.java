/** The physics of y = Fx + ε: operators F with their adjoints, and noise ε. */
package io.github.bayesrisk.forward;
