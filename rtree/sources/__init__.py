"""Tables that are not in memory: files, queries, streams and Dask frames."""
