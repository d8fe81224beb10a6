"""The numeric fit: data, then design, then a solver, then statistics, then display.

It shares no algorithm with the derivations, so that testing one against the other means something.
"""
