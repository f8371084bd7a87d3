"""Conditional inference trees, as partykit grows them."""
