"""`calibrate` and its fit."""
