"""The forest that spends R's random stream draw for draw, and so equals R's to the last bit."""
