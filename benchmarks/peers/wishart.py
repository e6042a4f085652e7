"""The part of gmm's log posterior that no parameter changes."""

from math import lgamma, log, pi, sqrt


def gmm_constant(n, k, d, gamma, m):
    freedom = d + m + 1
    log_gamma = d * (d - 1) / 4 * log(pi) + sum(lgamma((freedom - j) / 2) for j in range(d))
    return k * (freedom * d * log(gamma / sqrt(2)) - log_gamma) - n * d / 2 * log(2 * pi)
