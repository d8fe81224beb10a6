"""From a formula and a table to the columns of the design matrix, as R builds them."""
