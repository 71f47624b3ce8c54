title: XSBench's large workload
problem: xs-lookup
size: large
lookups: 17e6
search: hash   # or binary, union, cascade
