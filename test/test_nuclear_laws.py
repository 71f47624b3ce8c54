"""Each way that a neutron leaves a collision, against its density as the ENDF-6 manual gives it."""

import numpy as np
import pytest
import synthetic_nuclides as sn
from neutronics_support import BOLTZMANN
from scipy import integrate, special, stats
from synthetic_nuclides import HISTOGRAM, LINEAR, table

pytestmark = pytest.mark.statistical
LEVEL = 1e-5  # of each of about 100 checks
MEV = 1e6
KT = 294 * BOLTZMANN


@pytest.fixture
def count(effort):
    return 40000 * min(effort, 25)


def assert_follows(sample, density, low, high):
    """Kolmogorov and Smirnov's test, against a density that need not be normalised."""
    assert low - 1e-9 * abs(low) <= sample.min() and sample.max() <= high + 1e-9 * abs(high)
    edges = np.linspace(low, high, 100001)
    sums = np.concatenate([[0], np.cumsum(density((edges[1:] + edges[:-1]) / 2))])
    assert stats.kstest(sample, lambda x: np.interp(x, edges, sums / sums[-1])).pvalue > LEVEL


def assert_picks(sample, values, weights):
    counts = [np.isclose(sample, value, rtol=1e-9, atol=1e-12).sum() for value in values]
    assert sum(counts) == len(sample)
    assert stats.chisquare(counts, np.divide(weights, np.sum(weights)) * len(sample)).pvalue > LEVEL


def shape(x, y, code=LINEAR):
    """A table's normalised density."""

    def unscaled(at):
        steps = np.array(y)[np.clip(np.searchsorted(x, at) - 1, 0, len(y) - 1)]
        return np.where(
            (at < x[0]) | (at > x[-1]), 0, np.interp(at, x, y) if code == LINEAR else steps
        )

    area = np.diff(x) @ unscaled(np.convolve(x, [0.5, 0.5], "valid"))
    return lambda at: unscaled(at) / area


def scattered(product, energy, count, mass=100, **keys):
    target = sn.nuclide(sn.reaction(2, 0), sn.reaction(91, 1, product, **keys), mass=mass)
    return sn.probe(sn.filled({"X": target}), np.full(count, energy))


def from_law(law, energy, count, **keys):
    return scattered(sn.neutrons(law), energy, count, **keys)


def centre_of_mass(out, energy, mass):
    """The energy and cosine, from velocities in the laboratory."""
    speed = np.sqrt(out["energy"])
    along = speed * out["cosine"] - np.sqrt(energy) / (mass + 1)
    square = along**2 + speed**2 * (out["y"] ** 2 + out["z"] ** 2)
    return square, along / np.sqrt(square)


@pytest.mark.parametrize("code", [HISTOGRAM, LINEAR])
def test_elastic_cosines_mix_their_two_tables(code, count):
    low, high = ([-1, 0, 0.5, 1], [1, 0, 3, 2]), ([-1, 0.8, 1], [0.2, 1, 9])
    law = sn.uncorrelated(cosines={1 * MEV: table(*low, code), 5 * MEV: table(*high, code)})
    target = sn.nuclide(sn.reaction(2, 1, sn.neutrons(law)), mass=12)
    out = sn.probe(sn.filled({"X": target}), np.full(count, 2 * MEV))
    energy, cosine = centre_of_mass(out, 2 * MEV, 12)
    np.testing.assert_allclose(energy, 2 * MEV * (12 / 13) ** 2, rtol=1e-9)
    assert_follows(cosine, lambda x: 3 * shape(*low, code)(x) + shape(*high, code)(x), -1, 1)
    assert_follows(np.arctan2(out["y"], out["z"]), np.ones_like, -np.pi, np.pi)


@pytest.mark.parametrize(
    ("mass", "in_kt"), [(0.999, 0.3), (0.999, 2), (12, 1), (16, 390), (0.999, 450)]
)
def test_free_gas_follows_the_kernel_of_wigner_and_wilkins(mass, in_kt, count):
    def density(after):
        eta, rho = (mass + 1) / (2 * mass**0.5), (mass - 1) / (2 * mass**0.5)
        low, high = np.sqrt(np.minimum(after, in_kt)), np.sqrt(np.maximum(after, in_kt))
        down = special.erfc(rho * high - eta * low) - special.erfc(rho * high + eta * low)
        back = special.erfc(eta * high - rho * low) - special.erfc(eta * high + rho * low)
        return (down - np.exp(high**2 - low**2) * back) * np.exp(np.minimum(in_kt - after, 0))

    target = sn.nuclide(sn.reaction(2, 1), mass=mass, grid=[1e-12, 2e7])
    out = sn.probe(sn.filled({"X": target}), np.full(count, in_kt * KT))
    assert_follows(out["energy"] / KT, density, 0, in_kt + 30)
    assert out["energy"].max() > in_kt * KT


def test_a_heavy_nucleus_is_at_rest_above_400_kt(count):
    target = sn.nuclide(sn.reaction(2, 1), mass=16)
    out = sn.probe(sn.filled({"X": target}), np.full(count, 401 * KT))
    assert_follows(out["energy"] / (401 * KT), np.ones_like, (15 / 17) ** 2, 1)


def test_a_level_keeps_its_q_value(count):
    law = sn.uncorrelated(sn.level(-2 * MEV, 7), {MEV: table([-1, 1], [0, 1])})
    out = from_law(law, 3 * MEV, count, mass=7, is_centre_of_mass=True)
    energy, cosine = centre_of_mass(out, 3 * MEV, 7)
    np.testing.assert_allclose(energy * 8 / 7, 3 * MEV * 7 / 8 - 2 * MEV, rtol=1e-9)
    assert_follows(cosine, lambda x: 1 + x, -1, 1)


SPECTRA = {
    "maxwell": (
        {"theta": sn.tabulated([0, 20 * MEV], [0.5 * MEV, 1.5 * MEV])},
        lambda e: np.sqrt(e) * np.exp(-e),
    ),
    "evaporation": ({"theta": MEV}, lambda e: e * np.exp(-e)),
    "watt": ({"a": MEV, "b": 3 / MEV}, lambda e: np.sinh(np.sqrt(3 * e)) * np.exp(-e)),
}


@pytest.mark.parametrize("limit", [1e-4, 0.9, 1.1, 15])
@pytest.mark.parametrize("kind", SPECTRA)
def test_spectra_stop_at_their_restriction(kind, limit, count):
    parameters, density = SPECTRA[kind]
    law = sn.uncorrelated(sn.spectrum(kind, u=(10 - limit) * MEV, **parameters))
    out = from_law(law, 10 * MEV, count)
    assert_follows(out["energy"] / MEV, density, 0, limit)
    assert_follows(out["cosine"], np.ones_like, -1, 1)


@pytest.mark.parametrize("bodies", [3, 4, 5])
def test_n_body_phase_space(bodies, count):
    law = sn.n_body(bodies, bodies, bodies - 1, -2 * MEV)
    out = from_law(law, 9 * MEV, count, mass=bodies - 1, is_centre_of_mass=True)
    energy, cosine = centre_of_mass(out, 9 * MEV, bodies - 1)
    most = (bodies - 1) / bodies * ((bodies - 1) / bodies * 9 - 2) * MEV
    assert_follows(energy, lambda e: np.sqrt(e) * (most - e) ** (1.5 * bodies - 4), 0, most)
    assert_follows(cosine, np.ones_like, -1, 1)


NARROW, WIDE = ([100, 200, 500], [0, 4, 1]), ([500, 700, 1200, 1700], [2, 0, 3, 0])


def stretched(points, code):
    """Onto the range a quarter of the way from NARROW's to WIDE's."""
    x, y = points
    return shape(np.interp(x, [x[0], x[-1]], [200, 800]), y, code)


@pytest.mark.parametrize("code", [HISTOGRAM, LINEAR])
@pytest.mark.parametrize("kind", ["continuous", "kalbach-mann", "correlated"])
def test_tables_of_energy_are_stretched_and_lines_are_not(kind, code, count):
    extra = 2 * (kind == "kalbach-mann")
    tables = {
        1 * MEV: table(*NARROW, code, [(40, 0.1), (30, 0.3)], np.ones((extra, 5))),
        5 * MEV: table(*WIDE, code, [(50, 0.4)], np.ones((extra, 5))),
    }
    laws = {
        "continuous": sn.uncorrelated(sn.continuous(tables)),
        "kalbach-mann": sn.kalbach_mann(tables),
        "correlated": sn.correlated(tables, [table([-1, 1], [1, 1])] * 10),
    }
    energy = from_law(laws[kind], 2 * MEV, count)["energy"]
    assert_picks(np.minimum(energy, 60), [40, 30, 50, 60], [0.075, 0.225, 0.1, 0.6])
    narrow, wide = stretched(NARROW, code), stretched(WIDE, code)
    assert_follows(energy[energy > 60], lambda e: 3 * narrow(e) + wide(e), 200, 800)


@pytest.mark.parametrize(
    ("code", "energy", "points"), [(HISTOGRAM, 4, NARROW), (LINEAR, 0.5, NARROW), (LINEAR, 6, WIDE)]
)
def test_one_table_holds_over_a_step_and_past_the_ends(code, energy, points, count):
    law = sn.continuous({1 * MEV: table(*NARROW), 5 * MEV: table(*WIDE)}, code)
    out = from_law(sn.uncorrelated(law), energy * MEV, count)
    assert_follows(out["energy"], shape(*points), points[0][0], points[0][-1])


@pytest.mark.parametrize("code", [HISTOGRAM, LINEAR])
def test_kalbach_mann_cosines_follow_the_outgoing_energy(code, count):
    x, r, a = [1e5, 2e5, 4e5], [0, 0.9, 0.3], [1e-9, 4, 1]
    one = table(x, [1, 2, 1], code, rows=[r, a])
    out = from_law(sn.kalbach_mann({MEV: one, 5 * MEV: one}), 2 * MEV, count)
    at = out["energy"] if code == LINEAR else np.where(out["energy"] < 2e5, 1e5, 2e5)
    r, a, mu = np.interp(at, x, r), np.interp(at, x, a), out["cosine"]
    below = (np.sinh(a * mu) + np.sinh(a) + r * (np.cosh(a * mu) - np.cosh(a))) / (2 * np.sinh(a))
    for part in (out["energy"] < 2e5, out["energy"] > 2e5):
        assert_follows(below[part], np.ones_like, 0, 1)


@pytest.mark.parametrize(("code", "switches"), [(HISTOGRAM, [2e5, 4e5]), (LINEAR, [1.5e5, 3e5])])
def test_correlated_cosines_come_from_the_nearer_point(code, switches, count):
    one = table([1e5, 2e5, 4e5], [1, 1, 1], code)
    angles = [
        ([-1, 1], [1, 0], LINEAR),
        ([-1, 0, 1], [1, 5, 0], HISTOGRAM),
        ([0, 1], [0, 1], LINEAR),
    ]
    law = sn.correlated({MEV: one, 5 * MEV: one}, [table(*angle) for angle in angles] * 2)
    out = from_law(law, 2 * MEV, count)
    point = np.searchsorted(switches, out["energy"])
    for i in np.unique(point):
        assert_follows(out["cosine"][point == i], shape(*angles[i]), -1, 1)


def line(energy):
    return sn.continuous(
        dict.fromkeys([sn.LOWEST, sn.HIGHEST], table([energy, energy * (1 + 1e-12)], [1, 1]))
    )


def test_several_laws_share_by_applicability_and_the_yield_is_a_weight(count):
    laws = [sn.uncorrelated(line(energy)) for energy in (10, 20, 30)]
    chances = [sn.tabulated([0, 4 * MEV], y) for y in ([0.8, 0], [0, 0.4], [0.2, 0.6])]
    product = sn.neutrons(*laws, chances=chances, count=sn.polynomial(1, 0.5 / MEV))
    out = scattered(product, MEV, count)
    assert_picks(out["energy"], [10, 20, 30], [0.6, 0.1, 0.3])
    np.testing.assert_allclose(out["count"], 1.5)


@pytest.mark.parametrize("is_biased", [False, True])
def test_nuclides_and_reactions_are_picked_by_their_cross_sections(is_biased, count):
    product = sn.neutrons(sn.uncorrelated(line(10)))
    first = sn.nuclide(
        sn.reaction(2, 1),
        sn.reaction(16, [0, 8], product, first_row=2),
        sn.reaction(51, [0, 4, 0], product, first_row=1),
        sn.reaction(52, [0, 0, 1, 5], product),
        sn.reaction(53, [0], product, first_row=3),
        sn.reaction(4, 99, is_redundant=True),
        sn.reaction(102, 2),
        grid=[1e-5, MEV, 2 * MEV, 6 * MEV],
    )
    second = sn.nuclide(sn.reaction(2, 3), sn.reaction(5, 1), sn.reaction(107, 4))
    model = sn.filled({"X": first, "Y": second}, {"X": 0.1, "Y": 0.2})
    out = sn.probe(model, np.full(count, 3 * MEV), is_biased=is_biased)
    outcome = out["mt"] + 1000 * out["species"] + 10000 * out["is_absorbed"]
    weights = {2: 1, 16: 2, 51: 3, 52: 2, 1002: 6, 1005: 2}
    if is_biased:
        weights = {
            mt + 10000 * absorbed: weight
            * abs(1 - absorbed - (0.2 if mt < 1000 else 0.5))
            / (0.8 if mt < 1000 else 0.5)
            for mt, weight in weights.items()
            for absorbed in (0, 1)
        }
    else:
        weights |= {10027: 2, 11027: 8}
    assert_picks(outcome, list(weights), list(weights.values()))
    np.testing.assert_allclose(out["absorbed_share"], np.where(out["species"], 0.5, 0.2))
    assert not out["count"][out["mt"] == 5].any()


@pytest.mark.parametrize("is_delayed", [True, False])
def test_fission_neutrons_by_partial_reaction_and_delayed_group(is_delayed, count):
    groups = [
        sn.neutrons(sn.uncorrelated(line(energy)), count=nu, decay_rate=1)
        for energy, nu in ((10, 0.2), (20, sn.tabulated([0, 4 * MEV], [0.8, 0])))
    ]
    fuel = sn.nuclide(
        sn.reaction(2, 1),
        sn.fission(19, 3, *groups, nu=2, energy=line(30)),
        sn.fission(20, [0, 4], *groups, nu=2, energy=line(40)),
        grid=[1e-5, 4 * MEV],
        total_nu={"yield": sn.function(2.8)},
    )
    out = sn.probe(sn.filled({"X": fuel}, create_delayed_neutrons=is_delayed), np.full(count, MEV))
    first = 0 if is_delayed else 2
    assert_picks(out["fission_energy"], [10, 20, 30, 40][first:], [0.2, 0.6, 1.5, 0.5][first:])
    np.testing.assert_allclose(out["nu_per_absorption"], 2.8 if is_delayed else 2)


def test_a_fission_neutron_above_the_tables_is_drawn_again(count):
    fuel = sn.nuclide(sn.reaction(2, 1), sn.fission(18, 1), grid=[1e-5, 2 * MEV])
    energy = sn.probe(sn.filled({"X": fuel}), np.full(count, MEV))["fission_energy"]
    assert_follows(energy / MEV, lambda e: np.sqrt(e) * np.exp(-e / 1.3), 0, 2)


def bound(inelastic, elastic, energy, count, fraction=1):
    library = {
        "X": sn.nuclide(sn.reaction(2, 7)),
        "c_X": sn.thermal_table(["W", "X"], inelastic, elastic),
    }
    return sn.probe(
        sn.filled(library, sab={"name": "c_X", "fraction": fraction}), np.full(count, energy)
    )


def flat(xs):
    return sn.tabulated([1, 3], [xs, xs])


def inelastic(xs):
    return sn.inelastic_discrete(flat(xs), [[9], [9]], [[[0]], [[0]]])


BRAGG = sn.coherent([0.2, 0.5, 0.6, 1, 2], [1, 3, 3, 6, 10])


@pytest.mark.parametrize(
    ("energy", "weights"), [(1.5, [1, 2, 3]), (2.5, [1, 2, 3, 4]), (0.7, [1, 2])]
)
def test_coherent_elastic(energy, weights, count):
    out = bound(inelastic(0), BRAGG, energy, count)
    edges = np.array([0.2, 0.5, 1, 2][: len(weights)])
    assert_picks(out["cosine"], 1 - 2 * edges / energy, weights)
    assert np.all(out["energy"] == energy)
    np.testing.assert_allclose(out["total"], sum(weights) / energy)


@pytest.mark.parametrize("debye_waller", [1e-9, 0.4, 300.0])
def test_incoherent_elastic(debye_waller, count):
    def density(mu):
        return 8 / 2 * np.exp(-2 * 1.5 * debye_waller * (1 - mu))

    out = bound(inelastic(0), sn.incoherent(8, debye_waller), 1.5, count)
    assert_follows(out["cosine"], density, -1, 1)
    np.testing.assert_allclose(out["total"], integrate.quad(density, -1, 1, points=[0.99])[0])


def boxes(*ranges):
    return lambda x: sum(((low < x) & (x < high)) / (high - low) for low, high in ranges)


def test_discrete_elastic_cosines_are_smeared(count):
    elastic = sn.incoherent_discrete(flat(1), [[-1, -0.1, 0.4], [-0.6, 0.3, 0.8]])
    out = bound(inelastic(0), elastic, 1.5, count)
    assert_follows(out["cosine"], boxes((-1, -0.8), (-0.25, 0.25), (0.25, 0.75)), -1, 1)


def test_mixed_elastic_inelastic_and_free_atoms_share_the_collisions(count):
    elastic = sn.mixed(BRAGG, sn.incoherent_discrete(flat(2), [[0.95], [0.95]]))
    out = bound(inelastic(3), elastic, 1.5, count, fraction=0.6)
    kind = np.select([out["energy"] == 9, out["energy"] != 1.5, out["cosine"] > 0.85], [1, 2, 3])
    assert_picks(kind, [0, 1, 2, 3], [0.6 * 4, 0.6 * 3, 0.4 * 7, 0.6 * 2])
    np.testing.assert_allclose([out["total"], out["elastic"]], 0.6 * 9 + 0.4 * 7)


@pytest.mark.parametrize(("is_skewed", "weights"), [(False, [1] * 6), (True, [1, 4, 10, 10, 4, 1])])
def test_discrete_inelastic(is_skewed, weights, count):
    energies, cosines = np.arange(1, 7), np.linspace(-0.5, 0.5, 18).reshape(6, 3)
    law = sn.inelastic_discrete(
        flat(1), [energies, 5 * energies], [cosines, cosines + 0.4], is_skewed
    )
    out = bound(law, None, 1.5, count)
    outcomes = 2 * energies[:, None] + cosines + 0.1
    assert_picks(out["energy"] + out["cosine"], outcomes.ravel(), np.repeat(weights, 3))


@pytest.mark.parametrize(("energy", "nearer"), [(1.2, 1), (2.4, 3)])
def test_continuous_inelastic(energy, nearer, count):
    points = {1: ([0.1, 0.8, 2], [1, 3, 0]), 3: ([0.5, 3, 4], [1, 1, 1])}
    cosines = [[-0.5, 0.5]] * 3 + [[-0.5, 0.5], [-0.5, 0.5], [0.5, 0.9]]
    law = sn.inelastic_continuous(flat(1), {e: table(*p) for e, p in points.items()}, cosines)
    out = bound(law, None, energy, count)
    is_scaled = out["energy"] < energy - nearer / 2
    drawn = np.where(
        is_scaled, out["energy"] / (2 * energy / nearer - 1), out["energy"] - energy + nearer
    )
    assert_follows(drawn, shape(*points[nearer]), points[nearer][0][0], points[nearer][0][-1])
    assert_follows(out["cosine"][drawn < 3], np.ones_like, -1, 1)
    if nearer == 3:
        along, cosine = drawn[drawn > 3] - 3, out["cosine"][drawn > 3]
        first, second = along - 0.5, 0.5 + 0.4 * along
        widths = np.minimum(second - first, [2 * (first + 1), 2 * (1 - second)])
        spread = np.clip((cosine - [first, second]) / widths + 0.5, 0, 1)
        assert_follows(spread.mean(axis=0), np.ones_like, 0, 1)


def unresolved(**keys):
    bands = [[[1, 2, 4], [0.5, 1, 2], [3, 6, 9]], [[4, 8, 16], [2, 4, 8], [12, 24, 36]]]
    urr = sn.probability_tables([1e3, 4e3], [0.2, 0.5, 0.3], bands, **keys)
    levels = [
        sn.reaction(mt, xs, sn.neutrons(sn.uncorrelated(line(10)))) for mt, xs in ((51, 5), (52, 2))
    ]
    return sn.nuclide(
        sn.reaction(2, 2),
        sn.fission(18, 3),
        sn.reaction(102, 5),
        *levels,
        urr=urr,
        temperatures=[294, 600],
    )


@pytest.mark.parametrize(
    ("keys", "factors", "inelastic"),
    [
        ({}, [2, 2, 2], {}),
        ({"multiplies": True, "inelastic": 51}, [4, 6, 10], {51: 5}),
        ({"code": 5, "inelastic": 4}, [2, 2, 2], {51: 5, 52: 2}),
    ],
)
def test_probability_tables(keys, factors, inelastic, count):
    model = sn.filled({"X": unresolved(**keys)})
    model.tally("(n,gamma) 18")
    out = sn.probe(model, np.full(count, 2e3))
    assert_picks(out["elastic"] / factors[0], [1, 2, 4], [0.2, 0.5, 0.3])
    band = np.rint(np.log2(out["elastic"] / factors[0])).astype(int)
    fission, capture = (
        factors[1] * np.array([0.5, 1, 2])[band],
        factors[2] * np.array([3, 6, 9])[band],
    )
    found = [out["fission"], out["nu_fission"], out["absorption"], out["total"], *out["by_flux"]]
    total = fission + capture + out["elastic"] + sum(inelastic.values())
    np.testing.assert_allclose(
        found, [fission, 2.5 * fission, fission + capture, total, capture, np.full(count, 3)]
    )
    weights = {2: factors[0], 27: 0.5 * factors[1] + 3 * factors[2], **inelastic}
    assert_picks(out["mt"][band == 0], list(weights), list(weights.values()))


def test_a_band_is_the_same_at_every_temperature_and_independent_between_nuclides(count):
    model = sn.ContinuousModel({"X": unresolved(), "Y": unresolved()})
    for name, kelvin in (("X", 294), ("X", 600), ("Y", 294)):
        model.cell(material=model.substance({name: 1}, temperature=kelvin))
    cold, hot, other = (sn.probe(model, np.full(count, 2e3), m)["elastic"] for m in range(3))
    assert np.array_equal(cold, hot)
    pairs, chances = np.add.outer([20, 40, 80], [2, 4, 8]), np.outer([2, 5, 3], [2, 5, 3])
    assert_picks(10 * cold + other, pairs.ravel(), chances.ravel())
