"""What every stage shares: parameters as keywords, getters and setters, saving and loading."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from pyspark.ml.param import Param
from pyspark.ml.param.shared import HasOutputCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable

from fibe.checks import nearest


class Declaration(NamedTuple):
    """A parameter in the body of a class. Each stage replaces it with a `Param` of its own."""

    doc: str
    converter: Callable[[Any], Any]
    default: Any = None


def declare(
    name: str, doc: str, converter: Callable[[Any], Any], default: Any = None
) -> tuple[Declaration, Callable[..., Any], Callable[..., Any]]:
    """Make a parameter, its getter and its setter, to be unpacked in the body of a class."""

    def getter(self: Stage) -> Any:
        return self.getOrDefault(name)

    def setter(self: Stage, value: Any) -> Any:
        return self.setParams(**{name: value})

    getter.__doc__, setter.__doc__ = f"Get {doc}.", f"Set {doc}, and return the stage."
    return Declaration(doc, converter, default), getter, setter


class Stage(HasOutputCol, DefaultParamsReadable, DefaultParamsWritable):
    """A stage whose whole state is in its parameters, so that Spark can copy and save it.

    PySpark has no public way to register a default, so a stage starts with its defaults set.
    """

    def __init__(self, **parameters: Any) -> None:
        super().__init__()
        for name, declared in inspect.getmembers(type(self)):
            if isinstance(declared, Declaration):
                setattr(self, name, Param(self, name, declared.doc, declared.converter))
                self._set_to_default(name)
        self.setParams(**parameters)

    def clear(self, param: Param) -> None:
        """Return a parameter to its default."""
        super().clear(param)
        self._set_to_default(param.name)

    def _set_to_default(self, name: str) -> None:
        declared = getattr(type(self), name)
        if isinstance(declared, Declaration) and declared.default is not None:
            self.set(self.getParam(name), declared.default)

    def setParams(self, **parameters: Any) -> Self:
        """Set several parameters, and return the stage."""
        for name, value in parameters.items():
            if not self.hasParam(name):
                hint = nearest(name, [param.name for param in self.params])
                raise TypeError(f"{type(self).__name__} has no parameter '{name}'.{hint}")
            try:
                self.set(self.getParam(name), value)
            except TypeError as error:
                raise TypeError(f"{name} cannot be {value!r}. {error}") from error
        return self

    def setOutputCol(self, value: str) -> Self:
        """Set the name of the column to add, and return the stage."""
        return self.setParams(outputCol=value)

    def _required(self, name: str) -> Any:
        if not self.isDefined(name):
            raise ValueError(f"{type(self).__name__} needs {name}. Pass it as a keyword.")
        return self.getOrDefault(name)
