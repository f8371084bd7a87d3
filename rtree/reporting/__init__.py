"""The HTML report on a two-class outcome. `report` shows the steps in order."""
