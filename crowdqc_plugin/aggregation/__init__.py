"""Aggregation methods: numerics on integer codes, with no I/O."""
