"""The HTML report on a two-class outcome."""
