"""A report as sections and tables, and the formats that it is written in."""
