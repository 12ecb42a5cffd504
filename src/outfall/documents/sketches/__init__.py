"""Plots written straight as SVG, for a page that redraws at each keystroke. matplotlib takes too long."""
