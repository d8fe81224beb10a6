"""Solutions as a teacher would write them: steps, tables, plots and sentences."""
