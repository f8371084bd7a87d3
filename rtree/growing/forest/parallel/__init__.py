"""The forest with a random stream per tree: any number of threads or machines, the same result."""
