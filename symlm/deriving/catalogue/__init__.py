"""Written derivations: their file format, the catalogue, and the check of each step against its reason."""
