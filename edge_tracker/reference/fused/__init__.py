"""The stages of the `fused` method."""
