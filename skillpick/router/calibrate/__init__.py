"""Calibration: from a ranking to probabilities, thresholds and a decision."""
