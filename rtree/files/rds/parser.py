"""R's serialization format, versions 2 and 3.

Functions, environments and compiled code are stepped over, and nothing is run.
"""

from collections.abc import Generator
from functools import partial
from typing import Any

from rtree.base.errors import FileError, LimitError, RtreeError
from rtree.base.integrity import Damaged, require
from rtree.files.atomic import PathLike, as_path
from rtree.files.rds.altrep import altrep_vector
from rtree.files.rds.objects import RValue
from rtree.files.rds.streams import Allowance, AsciiStream, BinaryStream, unpacked
from rtree.files.rds.strings import decode

# R nests a formula as deep as it is long.
MAX_DEPTH = 100_000
# What an object costs in Python, apart from its content.
BYTES_PER_OBJECT = 512

SYMBOL, PAIRLIST, ENVIRONMENT, CALL, CHARACTER, BYTECODE = 1, 2, 4, 6, 16, 21
POINTER, WEAK_REFERENCE, S4, ALTREP, REFERENCE = 22, 23, 25, 238, 255
CELLS = {PAIRLIST: "pairlist", 3: "function", 5: "promise", CALL: "call", 17: "..."}
BUILTINS = (7, 8)
LISTS = {19: "list", 20: "expression"}
# The type, how it is stored, and how many of those make an element.
VECTORS = {
    10: ("logical", "i4", 1),
    13: ("integer", "i4", 1),
    14: ("numeric", "f8", 1),
    15: ("complex", "f8", 2),
    24: ("raw", "u1", 1),
}
NULL = RValue("NULL")
CONSTANTS = {254: NULL, 251: RValue("missingarg"), 252: RValue("unbound")} | dict.fromkeys(
    (241, 242, 250, 253), RValue("environment")
)
NAMED_ENVIRONMENTS = (247, 248, 249)
HAS_ATTRIBUTES, HAS_TAG = 1 << 9, 1 << 10
# Inside compiled code, a call has a type of its own if it has attributes or is used twice.
CELLS_WITH_ATTRIBUTES, SHARED_AGAIN, SHARED_FIRST = (239, 240), 243, 244

# A step reads one object. It yields the step for each part of it, and is sent that part, so that
# deep nesting takes no recursion. A part that is already read is sent straight back.
Step = Generator[Any, RValue, RValue]


def parse_file(file: PathLike, encoding: str | None, max_bytes: int) -> tuple[RValue, bool]:
    """Return the file's content, and whether it is a workspace from save()."""
    try:
        with open(as_path(file), "rb") as packed, unpacked(packed) as content:
            form = content.readline(6).rstrip()
            is_workspace = form in (b"RDX2", b"RDX3", b"RDA2", b"RDA3", b"RDB2", b"RDB3")
            form = content.readline(3).rstrip() if is_workspace else form
            if form not in (b"A", b"B", b"X"):
                raise FileError(f"{file} is not a file from R's saveRDS() or save().")
            reader = AsciiStream if form == b"A" else BinaryStream
            stream = reader(content, Allowance(max_bytes), ">" if form == b"X" else "<")
            return _Parser(stream, encoding).read(), is_workspace
    except RtreeError:
        raise
    except OSError as error:
        raise FileError(f"Cannot read {file}: {error.strerror}.") from error
    except (Damaged, LookupError, ValueError, OverflowError) as damage:
        raise FileError(f"{file} cannot be read as an R file. It is damaged: {damage}.") from None


class _Parser:
    def __init__(self, stream: BinaryStream, encoding: str | None) -> None:
        self._stream, self._integer, self._allowance = stream, stream.integer, stream.allowance
        self._references: list[RValue] = []
        version, _, _ = self._integer(), self._integer(), self._integer()
        require(version in (2, 3), f"its format is {version}, where 2 and 3 are known")
        native = stream.characters(self._integer()).decode() if version == 3 else "UTF-8"
        # The C locale says ASCII, and passes UTF-8 through.
        self._native = encoding or ("UTF-8" if native in ("ANSI_X3.4-1968", "US-ASCII") else native)

    def read(self) -> RValue:
        steps: list[Step] = []
        part: Any = self._item()
        while True:
            if not isinstance(part, RValue):
                if len(steps) == MAX_DEPTH:
                    raise LimitError(f"The R file is nested more than {MAX_DEPTH:,} levels deep.")
                steps.append(part)
                part = None
            elif not steps:
                return part
            try:
                part = steps[-1].send(part)
            except StopIteration as finished:
                steps.pop()
                part = finished.value

    def _item(self, flags: int | None = None) -> RValue | Step:
        flags = self._integer() if flags is None else flags
        kind = flags & 0xFF
        self._allowance.spend(BYTES_PER_OBJECT)
        if kind in CONSTANTS:
            return CONSTANTS[kind]
        if kind == REFERENCE:
            number = flags >> 8 or self._integer()
            require(0 < number <= len(self._references), "it refers to an object that it lacks")
            return self._references[number - 1]
        if kind in CELLS:
            return self._cells(flags)
        if kind in VECTORS:
            (name, dtype, width), length = VECTORS[kind], self._length()
            value = RValue(name, self._stream.numbers(dtype, length * width), length)
        elif kind == CHARACTER:
            length = self._length()
            strings = self._stream.strings(length)
            value = RValue("character", partial(decode, *strings, self._native), length)
        elif kind == SYMBOL:
            (text,) = decode(*self._stream.strings(1), self._native)
            return self._remembered(RValue("name", text or ""))
        else:
            return self._compound(flags)
        return self._add_attributes(value) if flags & HAS_ATTRIBUTES else value

    def _length(self) -> int:
        length = self._integer()
        if length == -1:
            length = self._integer() << 32 | self._integer() & 0xFFFFFFFF
        require(length >= 0, "it has a negative length")
        return length

    def _count_of_objects(self) -> int:
        count = self._length()
        self._allowance.check(count * BYTES_PER_OBJECT)
        return count

    def _remembered(self, value: RValue) -> RValue:
        self._references.append(value)
        return value

    def _add_attributes(self, value: RValue) -> Step:
        value.attributes = (yield self._item()).members()
        return value

    def _cells(self, flags: int) -> Step:
        pairs: list[tuple[str, RValue]] = []
        value = RValue(CELLS[flags & 0xFF], pairs)
        while flags & 0xFF in CELLS:
            self._allowance.spend(BYTES_PER_OBJECT)
            if flags & HAS_ATTRIBUTES:
                yield self._add_attributes(RValue("pairlist") if pairs else value)
            tag = (yield self._item()) if flags & HAS_TAG else NULL
            pairs.append((tag.symbol() if tag.type == "name" else "", (yield self._item())))
            flags = self._integer()
        if (last := (yield self._item(flags))) is not NULL:
            pairs.append(("", last))
        return value

    def _compound(self, flags: int) -> Step:
        kind = flags & 0xFF
        if kind == ALTREP:
            vector = altrep_vector((yield self._item()), (yield self._item()), self._allowance)
            return vector.with_attributes((yield self._item()).members())
        if kind in NAMED_ENVIRONMENTS:
            self._integer()
            self._stream.strings(self._length())
            return self._remembered(RValue("environment"))
        if kind == ENVIRONMENT:
            value = self._remembered(RValue("environment"))
            self._integer()
            for _ in ("enclosure", "frame", "hash table"):
                yield self._item()
            return (yield self._add_attributes(value))
        if kind in LISTS:
            elements = []
            for _ in range(self._count_of_objects()):
                elements.append((yield self._item()))
            value = RValue(LISTS[kind], elements, len(elements))
        elif kind in BUILTINS:
            self._stream.characters(self._integer())
            value = RValue("function")
        elif kind == BYTECODE:
            self._integer()  # the number of shared calls
            value = yield self._bytecode()
        elif kind == POINTER:
            value = self._remembered(RValue("externalptr"))
            for _ in ("protected", "tag"):
                yield self._item()
        elif kind == WEAK_REFERENCE:
            value = self._remembered(RValue("weakref"))
        else:
            require(kind == S4, f"it has an object of the unknown type {kind}")
            value = RValue("S4")
        return (yield self._add_attributes(value)) if flags & HAS_ATTRIBUTES else value

    def _bytecode(self) -> Step:
        """Step over the instructions, and the constants, each of which follows its type."""
        yield self._item()
        for _ in range(self._count_of_objects()):
            kind = self._integer()
            yield self._bytecode() if kind == BYTECODE else self._compiled_call(kind)
        return RValue("bytecode")

    def _compiled_call(self, kind: int) -> Step:
        while kind in (PAIRLIST, CALL, SHARED_FIRST, *CELLS_WITH_ATTRIBUTES):
            if kind == SHARED_FIRST:
                _, kind = self._integer(), self._integer()
            if kind in CELLS_WITH_ATTRIBUTES:
                yield self._item()
            yield self._item()  # the tag
            yield self._compiled_call(self._integer())
            kind = self._integer()
        if kind == SHARED_AGAIN:
            self._allowance.spend(BYTES_PER_OBJECT)
            self._integer()
        else:
            yield self._item()
        return NULL
