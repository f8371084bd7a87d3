"""What every layer uses: errors, array types, argument checks, compiling and threads."""
