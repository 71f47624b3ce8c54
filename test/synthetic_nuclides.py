"""Tiny nuclides with known answers, in OpenMC's HDF5 format, which OpenMC itself also reads.

    fuel = nuclide(reaction(2, 3.0), reaction(102, 1.0), fission(18, 2.0, nu=2.5))
    model = ContinuousModel({"U235": fuel})
    model.cell(material=model.mixture({"U235": 0.05}))

A group is a dict, in which a key that starts with @ is an attribute. A dataset that has attributes
is a dict too, with its values under the key "".
"""

import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
from neutronics_support import BOLTZMANN, Model
from support import BUILD

LOWEST, HIGHEST = 1e-5, 2e7  # eV
HISTOGRAM, LINEAR = 1, 2
REAL_LIBRARY = os.environ.get("OPENMC_CROSS_SECTIONS")


def write_group(group, contents):
    for key, value in contents.items():
        if key.startswith("@"):
            group.attrs[key[1:]] = np.bytes_(value) if isinstance(value, str) else value
        elif isinstance(value, dict) and "" in value:
            write_group(group.create_dataset(key, data=np.array(value[""], float)), value)
        elif isinstance(value, dict):
            write_group(group.create_group(key), value)
        elif key:
            group[key] = value


# Functions of energy


def tabulated(x, y, codes=(LINEAR,), breakpoints=None):
    regions = {"@breakpoints": breakpoints or [len(x)], "@interpolation": codes}
    return {"": [x, y], "@type": "Tabulated1D", **regions}


def polynomial(*coefficients):
    return {"": coefficients, "@type": "Polynomial"}


def function(value):
    """A number becomes a flat table."""
    return value if isinstance(value, dict) else tabulated([LOWEST, HIGHEST], [value, value])


def summed(*terms):
    return {"@type": "Sum", "@n": len(terms), **{f"func_{i + 1}": t for i, t in enumerate(terms)}}


# Distributions and laws


def table(x, density, code=LINEAR, lines=(), rows=()):
    """`lines` are (value, probability), and `density` is scaled to what they leave."""
    x, density = np.array(x, float), np.array(density, float)
    heights = density[:-1] if code == HISTOGRAM else (density[:-1] + density[1:]) / 2
    areas = np.concatenate([[0], np.cumsum(heights * np.diff(x))])
    at, chances = np.reshape(lines, (-1, 2)).T
    scale = (1 - chances.sum()) / areas[-1]
    columns = [[*at, *x], [*chances, *density * scale]]
    columns.append([*np.cumsum(chances), *(chances.sum() + areas * scale)])
    return {"points": np.array([*columns, *rows]), "code": code, "lines": len(at)}


def packed(tables):
    sizes = [one["points"].shape[1] for one in tables]
    return {
        "": np.hstack([one["points"] for one in tables]),
        "@offsets": np.cumsum([0, *sizes[:-1]]),
        "@interpolation": [one["code"] for one in tables],
        "@n_discrete_lines": [one["lines"] for one in tables],
    }


def incident(tables, code=LINEAR):
    """Here and below, `tables` maps incident energies to tables."""
    return {"": list(tables), "@interpolation": [[len(tables)], [code]]}


def uncorrelated(energy=None, cosines=None):
    law = {"@type": "uncorrelated"}
    if energy:
        law["energy"] = energy
    if cosines:
        law["angle"] = {"energy": np.array(list(cosines), float), "mu": packed(cosines.values())}
    return law


def level(q, mass):
    ratio = mass / (mass + 1)
    return {"@type": "level", "@threshold": -q / ratio, "@mass_ratio": ratio**2}


def spectrum(kind, u=-HIGHEST, **parameters):
    """maxwell or evaporation, with `theta`; or watt, with `a` and `b`."""
    return {"@type": kind, "@u": float(u), **{k: function(v) for k, v in parameters.items()}}


def continuous(tables, code=LINEAR, kind="continuous"):
    return {
        "@type": kind,
        "energy": incident(tables, code),
        "distribution": packed(tables.values()),
    }


def kalbach_mann(tables):
    """Each table has two more rows, r and a."""
    return continuous(tables, kind="kalbach-mann")


def correlated(tables, cosines, kind="correlated"):
    """`cosines` has a table for each point of each table of energies, in one list."""
    energies, mu = packed(tables.values()), packed(cosines)
    energies[""] = np.vstack([energies[""], mu["@interpolation"], mu["@offsets"]])
    return {"@type": kind, "energy": incident(tables), "energy_out": energies, "mu": mu[""]}


def n_body(bodies, total_mass, mass, q):
    masses = {"@total_mass": float(total_mass), "@atomic_weight_ratio": float(mass)}
    return {"@type": "nbody", "@n_particles": bodies, "@q_value": float(q), **masses}


# Reactions and nuclides


def neutrons(*laws, count=1.0, chances=None, decay_rate=None):
    product = {"@particle": "neutron", "@n_distribution": len(laws), "yield": function(count)}
    product["@emission_mode"] = "delayed" if decay_rate else "prompt"
    product["@decay_rate"] = float(decay_rate or 0)
    for i, law in enumerate(laws):
        applies = {"applicability": function(chances[i])} if chances else {}
        product[f"distribution_{i}"] = law | applies
    return product


def reaction(mt, xs, *products, q=0.0, is_centre_of_mass=False, is_redundant=False, first_row=0):
    """`xs` is a number, values from `first_row` on, or either of those by temperature."""
    products = products or ([neutrons(uncorrelated())] if mt == 2 else [])
    group = {"@mt": mt, "@Q_value": float(q), "@redundant": int(is_redundant)}
    group["@center_of_mass"] = int(is_centre_of_mass or mt == 2)
    group |= {f"product_{i}": product for i, product in enumerate(products)}
    return group, xs, first_row


def fission(mt, xs, *delayed, nu=2.5, energy=None, q=2e8, **keys):
    prompt = neutrons(uncorrelated(energy or spectrum("maxwell", theta=1.3e6)), count=nu)
    return reaction(mt, xs, prompt, *delayed, q=q, **keys)


def probability_tables(energies, chances, bands, inelastic=-1, multiplies=False, code=LINEAR):
    """`bands` is by [energy][elastic, fission, capture][band]."""
    sums = np.cumsum(chances)
    values = [[sums, np.sum(at, axis=0), *at, 0 * sums] for at in bands]
    flags = {"@inelastic": inelastic, "@absorption": -1, "@multiply_smooth": int(multiplies)}
    arrays = {"energy": np.array(energies, float), "table": np.array(values, float)}
    return {"@interpolation": code, **flags, **arrays}


def nuclide(*reactions, mass=100.0, grid=(LOWEST, HIGHEST), temperatures=(294,), urr=None, **more):
    """Further keywords are groups, such as total_nu."""
    names = {kelvin: f"{kelvin}K" for kelvin in temperatures}
    group = {"@Z": 1, "@A": 1, "@metastable": 0, "@atomic_weight_ratio": float(mass), **more}
    group["kTs"] = {name: kelvin * BOLTZMANN for kelvin, name in names.items()}
    group["energy"] = dict.fromkeys(names.values(), np.array(grid, float))
    if urr:
        group["urr"] = dict.fromkeys(names.values(), urr)
    for given, xs, first_row in reactions:
        one = group[f"reactions/reaction_{given['@mt']:03}"] = dict(given)
        for kelvin, name in names.items():
            values = xs[kelvin] if isinstance(xs, dict) else xs
            values = np.broadcast_to(values, len(grid) - first_row)
            one[f"{name}/xs"] = {"": values, "@threshold_idx": first_row}
    return group


# Thermal scattering. Each part is a cross section and a distribution.


def coherent(edges, sums):
    xs = {"": [edges, sums], "@type": "CoherentElastic"}
    return {"xs": xs, "distribution": {"@type": "coherent_elastic", "coherent_xs": xs}}


def incoherent(bound_xs, debye_waller):
    xs = {"": [bound_xs, debye_waller], "@type": "IncoherentElastic"}
    return {"xs": xs, "distribution": {"@type": "incoherent_elastic", "debye_waller": debye_waller}}


def incoherent_discrete(xs, cosines):
    law = {"@type": "incoherent_elastic_discrete", "mu_out": np.array(cosines, float)}
    return {"xs": xs, "distribution": law}


def mixed(first, second):
    law = {"coherent": first["distribution"], "incoherent": second["distribution"]}
    return {
        "xs": summed(first["xs"], second["xs"]),
        "distribution": {"@type": "mixed_elastic", **law},
    }


def inelastic_discrete(xs, energies, cosines, is_skewed=False):
    law = {"energy_out": np.array(energies, float), "mu_out": np.array(cosines, float)}
    law |= {"@type": "incoherent_inelastic_discrete", "skewed": is_skewed}
    return {"xs": xs, "distribution": law}


def inelastic_continuous(xs, tables, cosines):
    """`cosines` has a row of equally likely ones for each point of each table."""
    chances = np.full(len(cosines[0]), 1 / len(cosines[0]))
    rows = [
        {"points": np.array([c, chances, chances.cumsum()]), "code": 0, "lines": 0} for c in cosines
    ]
    return {"xs": xs, "distribution": correlated(tables, rows, kind="incoherent_inelastic")}


def thermal_table(nuclides, inelastic, elastic=None, limit=4.0):
    parts = {"inelastic": inelastic} | ({"elastic": elastic} if elastic else {})
    group = {"@atomic_weight_ratio": 1.0, "@energy_max": limit, "@nuclides": np.bytes_(nuclides)}
    return {**group, "kTs/294K": 294 * BOLTZMANN, "294K": parts}


def write_library(folder, library):
    """The names of thermal tables start with c_. Returns the path of cross_sections.xml."""
    lines = []
    for name, contents in library.items():
        kind = "thermal" if name.startswith("c_") else "neutron"
        with h5py.File(folder / f"{name}.h5", "w") as file:
            write_group(file, {"@filetype": f"data_{kind}", "@version": [3, 0], name: contents})
        lines.append(f'  <library materials="{name}" path="{name}.h5" type="{kind}"/>\n')
    path = folder / "cross_sections.xml"
    path.write_text(f"<cross_sections>\n{''.join(lines)}</cross_sections>\n")
    return path


class ContinuousModel(Model):
    """`library` is {name: a nuclide or a thermal table}, or the path of a cross_sections.xml."""

    def __init__(self, library, **settings):
        super().__init__(**{"energy_mode": "continuous-energy", **settings})
        self.library = library

    def substance(self, amounts, density=None, units="sum", by="ao", **keys):
        """As `mixture`, with further keys of the material, such as `sab` and `temperature`."""
        material = self.mixture(amounts, density, units, by)
        self.parts["materials"]["material"][-1] |= keys
        return material

    def write(self, folder="model"):
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        is_ours = isinstance(self.library, dict)
        path = write_library(folder, self.library).name if is_ours else str(self.library)
        self.parts["materials"]["cross_sections"] = [path]
        (folder / "model.xml").write_text(self.xml())
        return folder


PROBE_K = 1.25
PROBE_COLUMNS = (
    "total absorption fission nu_fission elastic species is_absorbed absorbed_share "
    "nu_per_absorption mt count energy cosine y z fission_energy is_fissile lowest highest"
)


def start_probe(folder, energies, media=0, is_biased=False):
    asked = np.column_stack(np.broadcast_arrays(media, np.atleast_1d(energies))).astype(float)
    command = [BUILD / "test/nuclear_probe", folder, *["biased"] * is_biased]
    return len(asked), subprocess.run(
        command, input=asked.tobytes(), capture_output=True, timeout=600
    )


def probe(model, energies, media=0, is_biased=False):
    """One lookup and collision at each energy, by nuclear_probe.c. Media count in cells' order."""
    count, done = start_probe(model.write(), energies, media, is_biased)
    assert done.returncode == 0, done.stderr.decode()
    columns, names = np.frombuffer(done.stdout).reshape(count, -1).T, PROBE_COLUMNS.split()
    scores = {"by_flux": columns[len(names) :: 2], "analog": columns[len(names) + 1 :: 2]}
    return {**dict(zip(names, columns, strict=False)), **scores, "warning": done.stderr.decode()}


def filled(library, amounts=None, sab=None, **settings):
    """A model of one medium: by default, one atom per barn cm of the first nuclide."""
    model = ContinuousModel(library, **settings)
    model.cell(material=model.substance(amounts or {next(iter(library)): 1}, sab=sab))
    return model
