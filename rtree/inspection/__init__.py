"""What any fit relies on, and how: importance, partial dependence and margins."""
