"""Why an equation that fails may not have been read as its author means it."""

import re

from symlm.latex.readings import Survey, Version
from symlm.latex.symbols import is_known
from symlm.latex.written import Symbol
from symlm.notes import cues
from symlm.notes.equations import Equation
from symlm.notes.trials import Trials
from symlm.syntax.tree import Transpose

_OF_REGRESSION = re.compile(r"beta-hat.*|[yY]-hat.*|(e|eps|u)-hat.*|SS[ERT]|[RTE]SS|MS[ER]")


def doubt(trials: Trials, equation: Equation, version: Version, survey: Survey) -> str:
    if reason := version.reading.doubt or survey.versions[0].reading.doubt or equation.statement.doubt:
        return reason
    if not survey.is_complete:
        return "it has too many readings"
    if "null hypothesis" in equation.statement.remarks:
        return "it is a hypothesis"
    if denial := trials.prose.denial(equation.at):
        return f"the text does not assert it ({denial})"
    return _about_symbols(trials, equation) or (
        "" if equation.settings.context.model else _about_model(trials, equation)
    )


def _about_symbols(trials: Trials, equation: Equation) -> str:
    stems, notation = {symbol.stem for symbol in equation.clues.symbols}, trials.notation
    if blurred := notation.blurred(equation):
        return f"line {trials.source.line(blurred[1])} may give {blurred[0].stem} another meaning"
    has_b = any(stem.letter == "b" and not stem.accents for stem in stems)
    if has_b and any(stem.letter == "beta" and stem.accents for stem in trials.stems):
        return "b may be any trial value of the coefficients"
    if Symbol("u") in stems and "u" not in notation.allowed(equation):
        return "u is not defined"
    primed = (part.operand for part in equation.clues.parts if isinstance(part, Transpose))
    is_alone = isinstance(equation.left.read, Transpose) and "'" in equation.left.text
    for operand in primed:
        is_variable = isinstance(operand, Symbol) and operand.letter in ("x", "X", "y", "Y", "beta", "b")
        if isinstance(operand, Symbol) and is_variable and (is_alone or operand.below) and not operand.bold:
            is_row = operand.letter in ("x", "X") and not is_alone
            if not is_row and not operand.script.deleted:
                return "a prime may name a new variable"
    return ""


def _about_model(trials: Trials, equation: Equation) -> str:
    at, prose = equation.at, trials.prose
    is_telling = any(is_known(s) and _OF_REGRESSION.fullmatch(str(s)) for s in equation.clues.symbols)
    if not (is_telling or trials.models.is_stated(at) or cues.REGRESSION.search(prose.section_text(at))):
        is_short = len(prose.sections) < 3
        if not (is_short and any(_OF_REGRESSION.fullmatch(str(stem)) for stem in trials.stems)):
            return "nothing shows that it is about regression"
    if trials.models.is_uncovered(at):
        return "the section is about a model that symlm does not cover"
    topic = prose.other_model(at)
    return f"the text speaks of another model ({topic})" if topic else ""


def may_be_residual(trials: Trials, equation: Equation, letter: str) -> bool:
    """Some authors write the model with the letter that they go on to use for its residuals."""
    others = {Symbol(other, "hat") for other in ("e", "eps", "u")} | {Symbol("e"), Symbol("r")}
    has_own_symbol = bool(trials.stems & others - {Symbol(letter)})
    is_said = cues.RESIDUALS.search(trials.prose.section_text(equation.at))
    return not has_own_symbol and bool(is_said or any("SS" in name for name in equation.clues.letters))
