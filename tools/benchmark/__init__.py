"""The benchmark: each workload runs Labwire and its peers in turn, and checks their results."""
