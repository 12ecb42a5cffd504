"""Drawings written straight as SVG, quickly enough for a page that redraws at each keystroke."""
