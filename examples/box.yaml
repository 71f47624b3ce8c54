# Case 2c in a 10 cm cube that isotropic Poisson planes cut into cells.
problem: stochastic-box
method: realizations
tessellation: poisson
thickness: 10
materials:
  - {total: 0.10101010101, scattering_ratio: 0.9, mean_chord: 9.9}
  - {total: 9.09090909091, scattering_ratio: 0.9, mean_chord: 1.1}
histories: 1e6
