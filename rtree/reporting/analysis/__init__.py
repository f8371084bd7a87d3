"""What the test rows show: accuracy, profit, drivers and segments."""
