"""Trains the network in `fused`. docs/model.md describes it."""
