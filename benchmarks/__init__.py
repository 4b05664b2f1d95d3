"""Times the product beside its peers. See docs/benchmarks.md."""
