"""`check`: verdicts on claims, with what a proof used or what the likely slip was."""
