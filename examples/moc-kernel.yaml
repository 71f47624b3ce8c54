# The work of the SimpleMOC-kernel benchmark, at its usual size (docs/characteristics.md).
problem: moc-kernel
segments: 5e7
groups: 128
