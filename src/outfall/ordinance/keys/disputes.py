"""Objections to a bill."""
