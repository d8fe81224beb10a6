"""Outside programs that some tests need. A test is skipped where one is missing."""

import shutil
import subprocess

import pytest


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


def compiled(source, folder):
    """The PDF that pdflatex makes of the source."""
    (folder / "source.tex").write_bytes(source)
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "source.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert run.returncode == 0, run.stdout[-2000:].decode(errors="replace")
    return folder / "source.pdf"


def pdf_text(path):
    return " ".join(subprocess.check_output([program("pdftotext"), path, "-"]).decode().split())
