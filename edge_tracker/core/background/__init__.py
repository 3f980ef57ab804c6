"""The background model of a fixed camera, and the parts of the `background` method."""
