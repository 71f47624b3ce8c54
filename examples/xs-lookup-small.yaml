title: XSBench's small workload
problem: xs-lookup
size: small
lookups: 17e6
search: hash   # or binary, union, cascade
