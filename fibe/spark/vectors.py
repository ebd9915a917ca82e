"""Names and slices of vector columns. Slicing runs in the JVM, with no trip through Python."""

from collections import Counter
from typing import Any, NamedTuple
from uuid import uuid4

from pyspark.ml.feature import VectorAssembler, VectorSlicer
from pyspark.ml.linalg import VectorUDT
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StructField

from fibe.spark.batches import column


class Slot(NamedTuple):
    """One position of a vector column."""

    source: str
    position: int
    name: str
    kind: str  # "numeric", "nominal" or "binary"
    attributes: dict[str, Any]


def find_field(dataset: DataFrame, name: str) -> StructField:
    """Look up a column in the schema."""
    if name not in dataset.columns:
        raise ValueError(f"The table has no column '{name}'. Check the stage's column names.")
    return dataset.schema[name]


def check_output_is_new(dataset: DataFrame, name: str) -> None:
    """Raise if adding the column would replace another. Spark ignores case in names."""
    if name.lower() in map(str.lower, dataset.columns):
        raise ValueError(f"Output column '{name}' already exists. Choose another outputCol.")


def read_slots(dataset: DataFrame, source: str, fallback_width: int | None = None) -> list[Slot]:
    """Describe each position of a vector column; an unnamed one is `<column>_<index>`.

    The length comes from the metadata, else from the first row, else from `fallback_width`.
    """
    field = find_field(dataset, source)
    if not isinstance(field.dataType, VectorUDT):
        raise ValueError(
            f"Column '{source}' holds {field.dataType.simpleString()}, not pyspark.ml vectors. "
            "Build it with VectorAssembler."
        )
    group = field.metadata.get("ml_attr", {})
    width = group.get("num_attrs") or _first_length(dataset, source) or fallback_width
    if not width:
        raise ValueError(
            f"Column '{source}' has no rows, and no metadata, to give the length of its vectors. "
            "Check the filters that made the table, or add a VectorSizeHint stage."
        )
    described = {
        attributes["idx"]: (kind, attributes)
        for kind, members in group.get("attrs", {}).items()
        for attributes in members
    }
    slots = []
    for position in range(width):
        kind, attributes = described.get(position, ("numeric", {}))
        name = attributes.get("name", f"{source}_{position}")
        slots.append(Slot(source, position, name, kind, attributes))
    _check_names_differ(slots)
    return slots


def append_slots(
    dataset: DataFrame, slots: list[Slot], widths: dict[str, int], output: str
) -> DataFrame:
    """Add a named vector column that holds `slots`, those of one source being adjacent.

    A row whose vector does not have the length in `widths` fails the job that reads it.
    """
    positions: dict[str, list[int]] = {}
    for slot in slots:
        positions.setdefault(slot.source, []).append(slot.position)
    table, pieces = dataset, []
    for source, wanted in positions.items():
        checked, piece = uuid4().hex, uuid4().hex
        table = table.withColumn(checked, _of_length(source, widths[source]))
        table = VectorSlicer(inputCol=checked, outputCol=piece, indices=wanted).transform(table)
        pieces.append(piece)
    joined = pieces[0]
    if len(pieces) > 1:
        joined = uuid4().hex
        assembler = VectorAssembler(inputCols=pieces, outputCol=joined, handleInvalid="keep")
        table = assembler.transform(table)
    result = F.col(joined).alias(output, metadata=_metadata(slots))
    return table.select(*map(column, dataset.columns), result)


def _length(source: str) -> Column:
    vector = F.unwrap_udt(column(source))
    return F.coalesce(vector["size"], F.array_size(vector["values"]))


def _first_length(dataset: DataFrame, source: str) -> int | None:
    if dataset.isStreaming:
        return None
    first = dataset.select(_length(source).alias("length")).dropna().first()
    return first[0] if first else None


def _of_length(source: str, width: int) -> Column:
    message = f"Column '{source}' has a vector that is missing or not of length {width}."
    return F.when(_length(source) == width, column(source)).otherwise(F.raise_error(message))


def _check_names_differ(slots: list[Slot]) -> None:
    name, count = Counter(slot.name for slot in slots).most_common(1)[0]
    if count > 1:
        raise ValueError(
            f"Column '{slots[0].source}' has {count} features named '{name}'. "
            "Assemble each feature once, or rename them."
        )


def _metadata(slots: list[Slot]) -> dict[str, Any]:
    by_kind: dict[str, list[dict[str, Any]]] = {}
    for position, slot in enumerate(slots):
        attributes = {**slot.attributes, "idx": position, "name": slot.name}
        by_kind.setdefault(slot.kind, []).append(attributes)
    return {"ml_attr": {"attrs": by_kind, "num_attrs": len(slots)}}
