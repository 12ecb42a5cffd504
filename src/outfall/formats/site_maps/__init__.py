"""A site's covers and its distances from water, measured from map layers."""

from outfall.formats.site_maps.covers import MeasuredCovers, measure_covers
from outfall.formats.site_maps.distances import MeasuredDistances, measure_distances

__all__ = ["MeasuredCovers", "MeasuredDistances", "measure_covers", "measure_distances"]
