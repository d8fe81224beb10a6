"""One document model, and every output format drawn from it.

syntax tree --layout--> boxes --+--> terminal, Markdown, notebook, Word, LaTeX, HTML, PDF
document model -----------------+
"""
