"""Forests of conditional inference trees."""
