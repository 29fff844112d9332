"""Proves that notebooks reproduce: strict nbval, the data of every figure, and a lint."""
