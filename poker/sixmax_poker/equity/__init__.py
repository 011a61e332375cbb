"""The equity calculator: exact enumeration where it is cheap, and Monte Carlo otherwise."""
