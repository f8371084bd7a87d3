"""The four models that a report tunes, and the choice among them."""
