"""What every stage shares: parameters as keywords, getters and setters, saving and loading."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

from pyspark.ml.param import Param, Params
from pyspark.ml.param.shared import HasOutputCol
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable

from fibe.checks import nearest


class Declared(NamedTuple):
    """A parameter with its getter and its setter."""

    param: Param
    getter: Callable[..., Any]
    setter: Callable[..., Any]


def declare(name: str, doc: str, converter: Callable[[Any], Any]) -> Declared:
    """Make a parameter and its two methods, to be unpacked in the body of a class."""

    def getter(self: Params) -> Any:
        return self.getOrDefault(name)

    def setter(self: Stage, value: Any) -> Any:
        return self.setParams(**{name: value})

    getter.__doc__, setter.__doc__ = f"Get {doc}.", f"Set {doc}, and return the stage."
    return Declared(Param(Params._dummy(), name, doc, converter), getter, setter)


class Stage(HasOutputCol, DefaultParamsReadable, DefaultParamsWritable):
    """A stage whose whole state is in its parameters, so that Spark can copy and save it."""

    def __init__(self, **parameters: Any) -> None:
        super().__init__()
        self._setDefault(**self._defaults())
        self.setParams(**parameters)

    def _defaults(self) -> dict[str, Any]:
        return {}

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
