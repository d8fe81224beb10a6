"""Worked solutions, audits of printed output, and fresh exercises.

vocabulary + catalogue --formulas--> relations --engine--> steps --writing--> document
"""
