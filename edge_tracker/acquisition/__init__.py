"""Acquisition decides which targets exist. Every way in which one comes or goes returns plain changes."""
