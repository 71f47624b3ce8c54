# Slanting light on broken cloud above haze: two regions, and forward-peaked scattering.
problem: stochastic-slab
method: algorithm-c
source: beam
beam_cosine: 0.5
zones: 30
regions:
  - name: cloud
    thickness: 2
    correlation_length: 0.2
    materials:
      - {name: clear, fraction: 0.6, total: 0}
      - {name: thin, fraction: 0.3, total: 3, scattering_ratio: 0.999, scattering: henyey-greenstein, mean_cosine: 0.85}
      - {name: thick, fraction: 0.1, total: 20, scattering_ratio: 0.999, scattering: henyey-greenstein, mean_cosine: 0.85}
  - name: haze
    thickness: 1
    materials:
      - {total: 0.5, scattering_ratio: 0.9, scattering: linear, mean_cosine: 0.3}
