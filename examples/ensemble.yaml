# The exact ensemble of case 1a, whose reflection is 0.4363, and its spread over realizations.
problem: stochastic-slab
method: realizations
histories_per_realization: 1000
leakage_bins: [0, 0.005, 0.01, 0.02, 0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1]
thickness: 10
zones: 50
materials:
  - {total: 0.10101010101, scattering_ratio: 0, mean_chord: 0.99}
  - {total: 9.09090909091, scattering_ratio: 1, mean_chord: 0.11}
histories: 2e7
