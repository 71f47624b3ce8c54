# Case 1c at 120 cm, where one particle in 4e18 gets through: the exact transmission is 2.6188e-19.
problem: stochastic-slab
method: cls
thickness: 120
zones: 60
materials:
  - {total: 0.10101010101, scattering_ratio: 0.9, mean_chord: 0.99}
  - {total: 9.09090909091, scattering_ratio: 0.9, mean_chord: 0.11}
variance_reduction:
  weight_windows: auto
precision: 0.01
