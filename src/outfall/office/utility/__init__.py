"""Rates, billing runs, credits and disputes."""
