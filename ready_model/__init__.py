"""Builds and measures the English pipeline that ships in the package."""
