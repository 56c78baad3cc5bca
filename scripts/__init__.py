"""Benchmarks and the making of shipped data. Run each as `python -m scripts.NAME`."""
