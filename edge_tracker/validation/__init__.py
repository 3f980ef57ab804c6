"""Scores, integer against float, the report and the golden hashes."""
