"""Designing a site in the browser."""
