"""Frames in: cameras, streams, files, folders, recordings and scenes."""
