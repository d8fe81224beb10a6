"""Documents as Word files with native equations, which pandoc makes from Markdown."""

import subprocess

from symlm.documents import markdown, model
from symlm.documents.board import arranged
from symlm.documents.boxes import Box
from symlm.documents.latex import spelled
from symlm.documents.model import Document
from symlm.documents.notation import STANDARD, Notation
from symlm.errors import InputError, SymlmError

WIDTH = 38  # of the text, in ems


def to_word(document: Document, notation: Notation = STANDARD) -> bytes:
    try:
        import pypandoc
    except ImportError as error:
        raise InputError(
            "Word output needs an extra.", hint='Install it: pip install "symlm[word]"'
        ) from error
    source = "\n\n".join(_Page(notation).parts(document)).encode()
    reader = "markdown-raw_html-raw_tex-raw_attribute-yaml_metadata_block-pandoc_title_block-fancy_lists"
    command = [pypandoc.get_pandoc_path(), "--from", reader, "--to", "docx", "--output", "-"]
    run = subprocess.run(command, input=source, capture_output=True, check=False)
    if run.returncode:
        raise SymlmError(f"pandoc could not write the Word file: {run.stderr.decode(errors='replace')}")
    return run.stdout


class _Page(markdown.Page):
    def inline(self, part: model.Inline) -> str:
        """Word would show a comment as text."""
        return "" if isinstance(part, model.Unseen) else super().inline(part)

    def steps(self, block: model.Steps) -> str:
        """As a table, because Word wraps no text inside an equation."""
        board = arranged(self.display.lines(block.steps), WIDTH, 2)
        rows = []
        for lead, left, right, reason in board.entries:
            rows += [("", self.equation(box), "") for box in lead]
            for place, box in enumerate(right):
                cells = (self.equation(left) if left else "", self.equation(box), self.cell(reason))
                rows.append(("", cells[1], "") if place else cells)
        shares = (board.left + 2, board.right + 2, board.reasons or 10)
        first, second, third = ("-" * round(4 * share) for share in shares)  # pandoc reads widths from these
        return "\n".join(
            ["| | | |", f"|{first}:|:{second}|:{third}|", *(f"| {' | '.join(r)} |" for r in rows)]
        )

    def equation(self, box: Box) -> str:
        return "$" + spelled(box).replace("|", r"\vert ").strip() + "$"
