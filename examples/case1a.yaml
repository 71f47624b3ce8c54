# Case 1a of the Adams-Larsen-Pomraning suite. Chord length sampling should give
# reflection 0.378117 and transmission 0.026413.
problem: stochastic-slab
method: cls
thickness: 10         # cm
cells: 1              # each cell edge is a boundary event
zones: 100            # flux tally bins
source: incident      # or interior
materials:
  - {total: 0.10101010101, scattering_ratio: 0, mean_chord: 0.99}
  - {total: 9.09090909091, scattering_ratio: 1, mean_chord: 0.11}
histories: 1e7
