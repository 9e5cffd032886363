//! Runs, tests, benchmarks and packages Upland.
