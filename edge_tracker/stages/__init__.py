"""Stages add meaning to tracks, between the trackers and the links."""
