"""Tables of numbers and factors, from frames, dicts, arrays and files."""
