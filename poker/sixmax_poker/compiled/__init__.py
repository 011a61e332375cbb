"""Numba's decorators, the cache of their machine code, and random numbers for compiled code."""
