"""The values of a formula's variables. The syntax tree is walked, and nothing is ever run as Python."""

import inspect
import operator
from collections.abc import Callable
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from symlm.errors import InputError, did_you_mean
from symlm.fitting.data.columns import MISSING, Factor, Numbers
from symlm.fitting.data.table import Table
from symlm.fitting.design import arithmetic, functions
from symlm.fitting.design.functions import FUNCTIONS, Basis, Value, numbers, truths
from symlm.syntax.tree import Binary, Call, Keyword, Name, Negative, Node, Number, Quoted

Variable = Numbers | Factor | Basis
Memory = dict[tuple[Node, int], Any]  # what calls such as scale(x) learnt from the fitted data

_ARITHMETIC = {
    "+": arithmetic.add,
    "-": arithmetic.subtract,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "^": arithmetic.power,
}
_LOGIC: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&": np.logical_and,
    "|": np.logical_or,
}
_signature = cache(inspect.signature)


class Variables:
    def __init__(self, table: Table, memory: Memory, remarks: list[str]) -> None:
        self.table, self.memory, self.remarks = table, memory, remarks

    def of(self, node: Node) -> Variable:
        if isinstance(node, Name):
            return self.table.column(node.name, node.span, self.remarks)
        with np.errstate(all="ignore"):
            value = self.value(node)
        for column in value if isinstance(value, Basis) else [value]:
            array = column.values if isinstance(column, Numbers) else getattr(column, "codes", np.empty(()))
            if array.shape != (self.table.n,):
                raise InputError("A model's variable has one value for each row.", node.span)
        assert isinstance(value, Variable)
        return value

    def value(self, node: Node) -> Value:
        try:
            return self._value(node)
        except InputError as error:
            raise InputError(error.cause, error.span or node.span, error.hint) from None

    def _value(self, node: Node) -> Value:
        match node:
            case Name(name):
                if name not in self.table.names and (constant := functions.constant_named(name)):
                    return constant
                return self.table.column(name, node.span, self.remarks)
            case Number(digits):
                return functions.number(digits)
            case Quoted(text):
                return text
            case Negative(operand):
                return arithmetic.negative(numbers(self.value(operand)))
            case Binary(symbol, left, right):
                return _combined(symbol, self.value(left), self.value(right))
            case Call():
                return self._call(node)
        raise InputError("This has no meaning in a formula.")

    def _call(self, call: Call) -> Value:
        if call.function not in FUNCTIONS:
            usual = {"ln": "log", "np.log": "log"}.get(call.function, call.function.removeprefix("np."))
            hint = did_you_mean(usual, FUNCTIONS) or f"The functions are {', '.join(FUNCTIONS)}."
            raise InputError(f"A formula has no function {call.function}.", hint=hint)
        function, turns = FUNCTIONS[call.function], count()
        parameters = list(_signature(function).parameters)[1:]

        def learn(compute: Callable[[], Any]) -> Any:
            if (key := (call, next(turns))) not in self.memory:
                self.memory[key] = compute()
            return self.memory[key]

        listed, named = [], {}
        for place, argument in enumerate(call.arguments):
            given = argument.value if isinstance(argument, Keyword) else argument
            is_contrast = call.function == "C" and place == 1 and isinstance(given, Name)
            value = given.name if is_contrast and isinstance(given, Name) else self.value(given)
            if isinstance(argument, Keyword):
                start = argument.name.replace(".", "_")  # R lets an argument's name be cut short
                named[next((name for name in parameters if name.startswith(start)), start)] = value
            else:
                listed.append(value)
        try:
            _signature(function).bind(learn, *listed, **named)
        except TypeError:
            raise InputError(f"{call.function} takes {', '.join(parameters).replace('_', '.')}.") from None
        return function(learn, *listed, **named)


def _combined(symbol: str, left: Value, right: Value) -> Value:
    if symbol in _ARITHMETIC:
        return _ARITHMETIC[symbol](numbers(left), numbers(right))
    if isinstance(left, str):
        left, right = right, left
    is_words = isinstance(right, str) or (
        isinstance(left, Factor) and not left.logical and not left.objection
    )
    if symbol == "%in%" or (symbol in ("==", "!=") and is_words):
        factor, wanted = functions.as_factor(left), functions.words(right)
        matches = np.array([*(level in wanted for level in factor.levels), False])[factor.codes]
        missing = None if symbol == "%in%" else factor.codes == MISSING
        return Factor.of_truths(np.asarray(matches != (symbol == "!=")), missing)
    a, b = numbers(left).values, numbers(right).values
    holds = _LOGIC[symbol](a, b)
    if symbol in ("&", "|"):  # one side can settle it, though the other is missing
        settled = (a == 0) | (b == 0) if symbol == "&" else (np.abs(a) > 0) | (np.abs(b) > 0)
        return truths(holds, np.where(settled, 0, a + b))
    return truths(holds, a, b)
