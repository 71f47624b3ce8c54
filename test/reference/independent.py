"""Deterministic answers for what lp_exact.py does not cover, by methods that share nothing with
the kernels."""

import numpy as np
from reference.lp_exact import ORDER, _solve
from scipy.linalg import expm


def switching(fractions, correlation_length):
    """The generator of a Markov mixture: [i, j] is the rate per cm from material j into i."""
    p = np.asarray(fractions)
    return (p[:, None] - np.eye(len(p))) / correlation_length


def lp_many(totals, ratios, fractions, correlation_length, thickness, zones, source, dim=1):
    """The Levermore-Pomraning solution for any number of materials."""
    arrays = map(np.asarray, (totals, ratios, fractions))
    generator = switching(fractions, correlation_length)
    result, flux = _solve(*arrays, generator, thickness, zones, source, dim, ORDER // 2, "graded")
    return {**result, "material_flux": flux}


def uncollided(totals, fractions, correlation_length, path):
    """The ensemble mean of exp(-optical depth) along a line through a Markov mixture."""
    generator = switching(fractions, correlation_length) - np.diag(totals)
    return (expm(generator * path) @ fractions).sum()


def leakage(loss, forward, backward, thickness, entering):
    """Reflection and transmission of currents that obey u' = -loss u + forward u + backward v, and
    the same for v in -x, from the response of a thin layer and doubling."""
    n, doublings = len(entering), 24
    generator = np.block([[forward - loss, backward], [-backward, loss - forward]])
    across = expm(generator * thickness / 2**doublings)
    t = np.linalg.inv(across[n:, n:])
    r = -t @ across[n:, :n]
    for _ in range(doublings):
        bounced = np.linalg.solve(np.eye(n) - r @ r, t)
        r, t = r + t @ r @ bounced, t @ bounced
    return {"reflection": (r @ entering).sum(), "transmission": (t @ entering).sum()}


def rod(totals, ratios, mean_cosines, fractions, correlation_length, thickness):
    """The Levermore-Pomraning equations in a rod."""
    scattering, g = np.multiply(totals, ratios), np.asarray(mean_cosines)
    loss = np.diag(totals) - switching(fractions, correlation_length)
    ahead, back = np.diag(scattering * (1 + g) / 2), np.diag(scattering * (1 - g) / 2)
    return leakage(loss, ahead, back, thickness, np.asarray(fractions))


def anisotropic_slab(total, scattering_moments, thickness, beam_cosine=None):
    """A uniform slab, by discrete ordinates. Moment l is the scattering cross section times the
    mean of P_l. A beam is one more direction, of no weight."""
    nodes, weights = np.polynomial.legendre.leggauss(48)
    mu, w = np.append((nodes + 1) / 2, beam_cosine or 1), np.append(weights / 2, 0)
    orders = np.arange(len(scattering_moments))
    legendre = np.polynomial.legendre.legvander(mu, orders[-1])
    terms = (orders + 0.5) * scattering_moments
    forward, backward = (
        w[:, None] * ((legendre * terms * sign**orders) @ legendre.T) / mu for sign in (1, -1)
    )
    entering = np.eye(len(mu))[-1] if beam_cosine else 2 * w * mu
    return leakage(np.diag(total / mu), forward, backward, thickness, entering)
