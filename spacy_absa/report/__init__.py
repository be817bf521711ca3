"""Showing opinions: the report page, and drawings of Docs."""
