"""R's random stream, sampling, sums, collation and number format."""
