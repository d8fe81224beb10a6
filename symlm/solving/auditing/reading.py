"""Finding the tables and the labelled statistics in pasted text, whichever program printed them."""

import csv
import re
from collections.abc import Iterator
from unicodedata import normalize

from symlm.errors import InputError
from symlm.solving.auditing.cells import CELL, Cell, Grid, Output, Row, is_cell

MAX_LINES = 20_000
MAX_ROWS = 300
_LONGEST_LINE = 600  # anything longer is prose

_R2 = r"r[-\s_]?(?:squared?|sq\.?|\^?2|²)"
# Each column's role, and the headings that it goes by. The first match wins. "skip" is not checked.
_COLUMNS = {
    "skip": r"vif|tolerance|f crit\w*|partial eta squared|contribution|press|durbin-watson|r-sq\(pred\)",
    "interval": r"\[?[\d.]+\s*% (?:conf(?:\.|idence)? interval\]?|ci\b)",
    "lower": r"lower(?: bound| [\d.]+\s*%)?|\[0?\.\d+|(?:2\.5|5|0\.5) ?%|conf\.low",
    "upper": r"upper(?: bound| [\d.]+\s*%)?|0?\.\d+\]|(?:97\.5|95|99\.5) ?%|conf\.high",
    "R2adj": rf"adj(?:usted|\.)?\s*{_R2}|{_R2}\s*\(?adj\.?\)?",
    "R2": _R2,
    "s": r"std\. error of the estimate",
    "p": r"pr?(?:ob)?\s*\(?\s*>\s*\|?[tfz]\|?\)?|p[-\s._]?val(?:ue)?|sig(?:nificance)?\.?(?: f)?|prob\.?|p",
    "df_error": r"res\.\s?df|df_resid",
    "gain": r"sum of sq(?![u.])|ss_diff",
    "MS": r"(?:adj |seq )?(?:mean[\s_]?(?:sum of )?sq(?:uares?|\.)?|ms)",
    "SS": r"(?:type i+v? |adj |seq |partial )?(?:sums?[\s_]?(?:of )?sq(?:uares?|\.)?|ss)|rss",
    "df": r"degrees of freedom|d\.?f\.?(?:_diff)?",
    "se": r"(?:std?\.?|standard)\s?(?:err(?:or|\.)?|dev)|s\.?e\.?(?: coef| b)?",
    "t": r"t[-\s_]?(?:value|stat(?:istic)?|ratio)|statistic|t",
    "z": r"z[-\s]?value|z",
    "F": r"f[-\s_]?(?:value|stat(?:istic)?|ratio)|f",
    "b": r"(?:parameter )?estimate|coef(?:ficients?|f)?\.?|b",
    "beta": r"beta",
    "multiple": r"r",
    "sigma": r"s",
}
_HEADING = re.compile(
    "|".join(rf"(?<!\S)(?P<{role}>{names})(?!\S)" for role, names in _COLUMNS.items()), re.IGNORECASE
)
_V = rf"\s*(?:[:=]|\s)\s*({CELL})(?![\w.]*\w)"
# Statistics that stand beside their labels, with a name for each number in the pattern.
_STATISTICS = [
    (re.compile(rf"(?<![\w(.-])(?:{pattern})", re.IGNORECASE), names.split())
    for pattern, names in [
        (rf"residual standard error{_V} on ({CELL}) degrees", "s df_error"),
        (rf"f-statistic{_V} on ({CELL}) and ({CELL}) df,?\s*p-value{_V}", "F k df_error#F pvalue(F)"),
        (rf"f-statistic{_V} on ({CELL}) and ({CELL}) df", "F k df_error#F"),
        (rf"(?:prob \(f-statistic\)|prob > f){_V}", "pvalue(F)"),
        (rf"f\(\s*({CELL}),\s*({CELL})\)\s*=\s*({CELL})", "k df_error#F F"),
        (rf"(?:f-statistic|f(?=\s*=)){_V}", "F"),
        (rf"(?:{_R2}\s*\(pred\)|(?:pseudo|within|between|overall|predicted) {_R2}){_V}", ""),
        (rf"(?:{_COLUMNS['R2adj']})(?: \(uncentered\))?{_V}", "R2adj"),
        (rf"(?:multiple )?{_R2}(?: \(uncentered\))?{_V}", "R2"),
        (rf"multiple r{_V}", "multiple"),
        (rf"(?:root mse|s(?=\s*=)|^\s*standard error(?=\s+\S+\s*$)){_V}", "s"),
        (rf"(?:no\. observations|number of obs(?:ervations)?|^\s*observations|n(?=\s*=)){_V}", "n"),
        (rf"df residuals{_V}", "df_error"),
        (rf"df model{_V}", "k"),
        (rf"log-likelihood{_V}", "loglik"),
        (rf"aic(?=:){_V}", "AIC"),
        (rf"bic(?=:){_V}", "BIC"),
    ]
]
_START = re.compile(
    r"\s*(call:|\w+ regression results|summary output|regression analysis:|\. reg|analysis of variance table"
    r"|anova table \()|.*\)analysis of variance table",
    re.IGNORECASE,
)
_NOT_COMPUTED = re.compile(r"NA|NaN|nan|-?inf|-?Inf|#N/A|#NUM!|\(omitted\)|\(base\)|\(empty\)")
_RULE = re.compile(r"[\s=+:_|-]*|\s*\\(hline|\w+rule)\s*")
_COLOUR = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")  # a terminal's codes
_EMPTY = "∅"  # stands for an empty cell between two numbers
_FILLER = re.compile(rf"\*+|\.|-+|—|\\\\|\\hline|{_EMPTY}|{_NOT_COMPUTED.pattern}")


def outputs_in(text: str) -> list[Output]:
    lines = _COLOUR.sub("", text).splitlines()
    if len(lines) > MAX_LINES:
        raise InputError(f"This text has {len(lines):,} lines; the limit is {MAX_LINES:,}.")
    found, grid = [Output(1)], None
    for number, line in enumerate(_tidied(lines), 1):
        if _START.match(line):
            found.append(Output(number))
            grid = None
        statistics, rest = _statistics(line, number)
        heading = _heading(rest, number)
        if heading and grid and not grid.rows:
            del found[-1].grids[grid.kind]  # a heading on two lines
        is_again = statistics.keys() & found[-1].statistics.keys() or (
            heading and heading.kind in found[-1].grids
        )
        if heading and "models" in {heading.kind, *found[-1].grids}:
            is_again = True  # a comparison is about several models
        if is_again or (found[-1].is_closed and (statistics or heading)):
            found.append(Output(number))
        output = found[-1]
        output.words += line + "\n"
        output.statistics |= statistics
        output.is_closed |= "df_error#F" in statistics and "on" in line.split()
        if heading:
            grid = output.grids[heading.kind] = heading
        elif grid and not _RULE.fullmatch(rest) and not _add_row(grid, rest, number):
            grid = None if grid.rows or number > grid.line + 2 else grid
        elif grid and grid.rows and not line.strip() and grid.kind == "summary":
            grid = None
    for output in found:
        output.grids = {kind: grid for kind, grid in output.grids.items() if grid.rows}
        if summary := output.grids.pop("summary", None):
            names = {"sigma": "s"}
            output.statistics |= {
                names.get(role, role): cell for role, cell in summary.rows[-1].cells.items()
            }
    return [output for output in found if output.grids or len(output.statistics) > 2]


def _tidied(lines: list[str]) -> Iterator[str]:
    """With spaces between cells, points for decimals, and no comment marks."""
    lines = [
        re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3}\b)", "", line * (len(line) <= _LONGEST_LINE)) for line in lines
    ]
    lines = [re.sub("[−–]", "-", normalize("NFKC", line)) for line in lines]
    if any(
        line.count(",") > 1 and _heading(_from_csv(line).replace("|", " "), 0) and not _heading(line, 0)
        for line in lines
    ):
        lines = list(map(_from_csv, lines))
    text = "\n".join(lines)
    commas = re.findall(r"(\d*),(\d+)", re.sub(r"F\(.*?\)", "", text))
    is_thousands = all(len(after) == 3 and before.strip("0") for before, after in commas)
    is_decimal_comma = not is_thousands and len(commas) > len(re.findall(r"\d\.\d+(?![\d,])", text))
    for line in lines:
        line = re.sub(r"^\s*(##|#>)", "", line)
        if is_decimal_comma:
            line = re.sub(r"(?<=\d)\.(?=(\d{3}\.)*\d{3},\d)", "", line)
            line = re.sub(r"(?<!F\()(?<![\w.])(\d*),(\d)", r"\1.\2", line)
        else:
            line = re.sub(r"(?<![\w.(])\d{1,3}(,\d{3})+(?!\d)", lambda match: match[0].replace(",", ""), line)
        line = re.sub(r"\|([tz])\|", r"\1", line, flags=re.IGNORECASE)
        line = re.sub(r"(?<=[\d?])(\s*[|;&]){2,}(?=\s*[-\d.?<])", _empty_cells, line)
        yield re.sub(r"[|;&\t]|\\\\\s*$", "  ", line).replace('"', "").replace("$", "").replace("**", " ")


def _empty_cells(separators: re.Match[str]) -> str:
    return f" {_EMPTY} " * (len(re.findall(r"\S", separators[0])) - 1)


def _from_csv(line: str) -> str:
    cells = next(csv.reader([line.replace("\0", "")]), [])
    return " | ".join(re.sub(r"(?<=\d) (?=\d{3}\b)", "", cell) for cell in cells)


def _statistics(line: str, number: int) -> tuple[dict[str, Cell], str]:
    """Those on a line, and the rest of the line: Stata prints them beside a table."""
    found: dict[str, Cell] = {}
    for pattern, names in _STATISTICS if re.search(r"[\d?]", line) else ():
        if (match := pattern.search(line)) and all(map(is_cell, match.groups())):
            found |= {
                name: Cell(text, number, name) for name, text in zip(names, match.groups(), strict=False)
            }
            line = line[: match.start()] + " " + line[match.end() :]
    return found, line


def _heading(line: str, number: int) -> Grid | None:
    matches = list(_HEADING.finditer(line))
    # The column of labels may be headed "Coefficient" too, or by the response's name.
    names = [match.lastgroup or "" for match in matches]
    if len(names) > 1 and (names[0] in ("b", "sigma", "multiple", "p", "t", "z") and names[1] == "b"):
        matches, names = matches[1:], names[1:]
    roles: list[str] = []
    for match, role, following in zip(matches, names, [*matches[1:], None], strict=False):
        roles += ["lower", "upper"] if role == "interval" else [role]
        between = line[match.end() : following.start() if following else None].strip()
        if re.search(r"(?<!\S)[-\d.]*\d(?!\S)", between) or len(between.split()) > 3:
            return None
        roles += ["skip"] * len(re.split(r"\s{2,}", between)) * bool(re.search(r"\w", between))
    if "b" not in roles and "beta" in roles:
        roles[roles.index("beta")] = "b"
    present = set(roles)
    if present >= {"df_error", "SS"} or ("df_error" in present and "gain" in present):
        roles = ["SS" if role == "skip" and place == 1 else role for place, role in enumerate(roles)]
        return Grid("models", line, roles, number)
    if "gain" in present and "SS" in present:
        return None  # the table of drop1 or step
    roles = ["SS" if role == "gain" else role for role in roles]
    if "df" in present and {"SS", "MS"} & set(roles):
        return Grid("anova", line, roles, number)
    if present >= {"b", "se"} or present >= {"b", "t", "p"}:
        return Grid("coefficients", line, roles, number)
    return Grid("summary", line, roles, number) if present >= {"R2", "R2adj"} else None


def _add_row(grid: Grid, line: str, number: int) -> bool:
    """Whether the line belongs to the table."""
    line = re.sub(r"<\s+", "<", re.sub(r"\(\s*(\S+),\s+(\S+?)\)\s*(?=[-\d?])", r" \1 \2 ", line))
    words = [re.sub(r"(?<=\.\d{3})[a-d]$|(?<=\d)\*+$", "", word) for word in line.split()]
    is_coefficients = grid.kind == "coefficients"
    if is_coefficients and any(_NOT_COMPUTED.fullmatch(word) for word in words[1:]):
        grid.is_cut |= any(word != "NA" and word[0] != "(" and not is_cell(word) for word in words[-3:])
        return True  # an aliased coefficient is not counted
    label, tail = _label_and_cells(words, grid)
    roles = grid.roles
    if is_coefficients and len(tail) < len(roles) and re.search(r"constant|intercept", label, re.IGNORECASE):
        roles = [role for role in roles if role != "beta"]
    if grid.last_line == number - 1 and ":" not in line and len(tail) < len(roles):
        _refuse_if_garbled(words, len(tail), number)
    if len(tail) < 2 or not (label or grid.kind == "summary") or label.endswith(":") or "Signif" in label:
        # Stata heads the levels of a factor with its bare name.
        return is_coefficients and bool(grid.rows) and len(words) == 1 and line.startswith(" ")
    if is_coefficients and len(tail) < len(roles) - roles.count("skip"):
        if grid.last_line < number - 1:
            return False
        cause = f"Line {number} has {len(tail)} numbers under {len(roles)} headings."
        raise InputError(cause, hint="Put ? in each empty cell.")
    if len(grid.rows) == MAX_ROWS:
        raise InputError(f"The table at line {grid.line} has more than {MAX_ROWS} rows.")
    cells: dict[str, Cell] = {}
    for role, text in zip(roles, tail, strict=False):
        if role not in ("skip", "beta") and is_cell(text):
            # Minitab's adjusted sums follow its sequential ones, and Excel repeats its interval.
            cell = Cell(text, number, role)
            cells[role] = cell if role == "SS" else cells.get(role, cell)
    grid.rows.append(Row(label, cells))
    return True


def _label_and_cells(words: list[str], grid: Grid) -> tuple[str, list[str]]:
    """From the right, since a label may have spaces and numbers in it."""
    words, tail = list(words), list[str]()
    while words and (is_cell(words[-1]) or (len(words) > 1 and _FILLER.fullmatch(words[-1]))):
        word = words.pop()
        holds_place = is_cell(word) or _NOT_COMPUTED.fullmatch(word) or (word == _EMPTY and tail)
        tail = [word] * bool(holds_place) + tail
    while tail[:1] == [_EMPTY]:
        tail.pop(0)
    surplus = max(len(tail) - len(grid.roles), int(grid.kind == "models" and not words))
    return " ".join(word for word in [*words, *tail[:surplus]] if word != _EMPTY), tail[surplus:]


def _refuse_if_garbled(words: list[str], read: int, number: int) -> None:
    """A word in the midst of a row's numbers would shift the others into the wrong columns."""
    marks = [is_cell(word) for word in words]
    if sum(marks) > max(read, 1) and 2 * sum(marks) >= len(words):
        odd = [
            word
            for word in words[marks.index(True, 1) :]
            if not is_cell(word) and not _FILLER.fullmatch(word)
        ]
        if odd:
            raise InputError(
                f"Line {number} has {odd[-1]} among its numbers.", hint="Put ? for a missing one."
            )
