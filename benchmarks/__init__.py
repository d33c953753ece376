"""Speed and accuracy, beside other libraries. See docs/benchmarks.md and docs/accuracy.md."""
