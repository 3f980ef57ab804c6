"""The stored formats: saved targets, recordings and ground truth."""
