"""What every other package uses: errors, progress, units, caching and atomic files."""
