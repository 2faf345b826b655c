"""What the language says a graph gives, worked out one node at a time with NumPy.

There are no devices, queues or storage here: only values, and what was last written to each buffer.
The nodes must come in an order in which they could run.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from graph_nodes import Node, walk

from driver import DTYPES, wide

RELEASES = ("Free", "ReleaseLibrary", "ReleaseDevice")
END_OF_FILE = 4


@dataclass(eq=False)
class Error:
    node: Node
    code: int


@dataclass
class Wire:
    value: np.ndarray | None = None  # None when absent
    error: Error | None = None


def first_error(errors):
    return next(filter(None, errors), None)


def first_by_dependency_then_id(errors):
    sources = {error.node for error in errors}
    independent = [error for error in errors if not error.node.ancestors() & sources]
    return min(independent, key=lambda error: error.node.id, default=None)


def partial_path(write):
    return write.params["path"].replace(".npy", ".partial.npy")


def floating(x):
    return x.astype(np.result_type(x.dtype, "f4"))


def fft(x, inverse, norm):
    x = floating(x)
    transform = np.fft.rfft if x.dtype.kind == "f" else np.fft.ifft if inverse else np.fft.fft
    return transform(x, norm=norm).astype(np.result_type(x.dtype, "c8"))


def gemm(a, b, c=0, *, alpha, op_b, beta=0):
    product = floating(a) @ floating(b.T if op_b == "t" else b)
    return (alpha * product + beta * c).astype(product.dtype)


def formula(operands, iteration, *, expr, dtype):
    result = eval(expr, {"iteration": iteration}, operands)  # the maker writes only valid Python
    return np.asarray(result).astype(DTYPES[dtype])


def accumulate(group, params):
    exact = group[0].dtype.kind in "ib"
    result = getattr(np, params["op"])(group if exact else wide(np.array(group)), axis=0)
    return np.asarray(result, None if exact else group[0].dtype)


def inputs_of_loop(loop):
    inside = list(walk([loop]))
    wires = [wire for node in inside for wire in [*node.inputs(), node.until, node.stores]]
    return [wire for wire in wires if wire and wire not in inside]


def value_inputs(node):
    """With conditions, and for a Loop those of its nodes."""
    wires = [w for n in walk([node]) for w in [*n.operands().values(), n.when, n.until]]
    return set(filter(None, wires))


class Model:
    def __init__(self, nodes, files):
        self.files = files
        self.wires = {}
        self.contents = {}  # of each buffer
        self.acquired = set()
        self.stacks = {}  # of each Write in the running loop
        self.registers = {}  # of each Feedback
        self.groups = {}  # the inputs that each Accumulate has not yet given a value for
        self.totals = {}  # the values, even after an error, that come from a final Accumulate
        self.counters = []  # the iteration of each running loop, outermost first

        self.outputs = {}
        self.runs, self.skipped = Counter(), Counter()
        self.closed = set()  # the nodes of loops that had a closing pass
        self.iterations = 0
        self.raised, self.uncleared = [], []
        self.warned = set()
        self.released = set()
        self.peak = 0  # the largest magnitude of any element
        self.run_all(nodes)

    def run_all(self, nodes):
        for node in nodes:
            self.wires[node] = self.run_loop(node) if node.body else self.run_node(node)
            if not self.counters and not node.body:
                self.salvage(node)

    def salvage(self, node):
        """A total goes on past any error, as far as partial files."""
        wires = [*node.operands().values(), *filter(None, [node.when])]
        values = {wire: self.totals.get(wire, self.value_of(wire)) for wire in wires}
        resources = {node.ports.get(port) for port in ("device", "library", "buffer")} - {None}
        if not self.totals.keys() & values.keys() or any(x is None for x in values.values()):
            return
        is_ready = resources <= self.acquired and (not node.when or values[node.when])
        if self.runs[node]:
            result = self.wires[node].value
        elif node.type in ("Select", "Accumulate", "Fail") or not is_ready:
            return
        elif node.type == "Write":
            self.outputs[partial_path(node)] = values[node.ports["in"]]
            return
        else:
            operands = {port: values[wire] for port, wire in node.operands().items()}
            result = self.give(node, self.evaluate(node, operands)).value
        if result is not None:
            self.totals[node] = result

    def value_of(self, node):
        return self.contents.get(node) if node.type == "Allocate" else self.wires[node].value

    def is_true(self, condition):
        return bool(self.value_of(condition))

    def is_enabled(self, node):
        return not node.when or self.is_true(node.when)

    def operands_of(self, node):
        """Gives None if one that the node needs is absent."""
        values = {port: self.value_of(wire) for port, wire in node.operands().items()}
        present = {port: value for port, value in values.items() if value is not None}
        if node in self.registers:
            return {"held": self.registers[node]}
        enough = present if node.type == "Select" else len(present) == len(values)
        return present if enough else None

    def run_node(self, node):
        error = first_error(self.wires[wire].error for wire in node.inputs())
        if node.type in ("ClearError", *RELEASES) and self.is_enabled(node):
            self.runs[node] += 1
            return Wire(error=self.run_regardless(node, error))
        operands = self.operands_of(node)
        if error or operands is None or not self.is_enabled(node):
            self.skipped[node] += 1
            return Wire(error=error)
        self.runs[node] += 1
        result = self.evaluate(node, operands)
        if isinstance(result, Error):
            return Wire(error=self.raise_error(result))
        return self.give(node, result)

    def raise_error(self, error):
        self.raised.append(error)
        self.uncleared.append(error)
        return error

    def give(self, node, result):
        if result is None:
            return Wire()
        self.peak = max(self.peak, abs(wide(result)).max())
        if buffer := node.ports.get("buffer"):
            self.contents[buffer] = result.reshape(buffer.params["shape"])
        return Wire(result)

    def run_regardless(self, node, error):
        if node.type in RELEASES:
            if node.ports["in"] in self.acquired:
                self.released.add(node)
        elif error and node.params.get("code", error.code) == error.code:
            self.uncleared = [other for other in self.uncleared if other is not error]
            return None
        return error

    def evaluate(self, node, operands):
        """Gives an array, an Error or None."""
        params, values = node.params, list(operands.values())
        match node.type:
            case "InitDevice" | "InitLibrary":
                self.acquired.add(node)
            case "Allocate":
                self.acquired.add(node)
                dtype = DTYPES[params["dtype"]]
                self.contents[node] = np.full(params["shape"], params["fill"], dtype)
            case "Download" if "buffer" in node.ports:
                return values[0].reshape(node.ports["buffer"].params["shape"])
            case "Download" | "Upload" | "Copy" | "Synchronize" | "Select":
                return values[0]
            case "Feedback":
                return self.registers.setdefault(node, values[0])
            case "Accumulate":
                self.groups.setdefault(node, []).append(values[0])
                if len(self.groups[node]) == params.get("every"):
                    return accumulate(self.groups.pop(node), params)
            case "Constant":
                return np.array(params["value"], DTYPES[params["dtype"]])
            case "Formula":
                return formula(operands, self.counters[-1] if self.counters else None, **params)
            case "Reduce":
                return np.asarray(getattr(np, params["op"])(values[0]))
            case "Convert":
                return values[0].astype(DTYPES[params["dtype"]])
            case "FFT":
                return fft(*values, **params)
            case "GEMM":
                return gemm(*values, **params)
            case "Fail" if params["warning"]:
                self.warned.add(node)
            case "Fail":
                return Error(node, params["code"])
            case "Read":
                return self.read(node)
            case "Write" if node in self.stacks:
                self.stacks[node].append(values[0])
            case "Write":
                self.outputs[params["path"]] = values[0]
        return None

    def read(self, node):
        data = self.files[node.params["path"]]
        if not (size := node.params.get("block")):
            return data
        block = data[:, self.counters[0] * size :][:, :size]
        if block.shape[1] < size and node.params["tail"] == "error":
            return Error(node, END_OF_FILE)
        return np.pad(block, [(0, 0), (0, size - block.shape[1])])

    def block_counts(self, loop):
        for node in loop.body:
            if "block" in node.params:
                samples = self.files[node.params["path"]].shape[1]
                whole, left = divmod(samples, node.params["block"])
                yield node, whole + (left > 0 and node.params["tail"] != "drop")

    def length_of(self, loop):
        limits = [loop.params["count"]] if "count" in loop.params else []
        return min(limits + [count for _, count in self.block_counts(loop)])

    def error_into(self, loop):
        return first_error(self.wires[wire].error for wire in inputs_of_loop(loop))

    def run_loop(self, loop):
        last, error = {}, self.error_into(loop)
        if error or not self.is_enabled(loop):
            self.skipped.update(walk([loop]))
        else:
            self.runs[loop] += 1
            writes = [node for node in loop.body if node.type == "Write"]
            self.stacks |= {node: [] for node in writes}
            self.counters.append(0)
            error = self.iterate(loop, last)
            self.counters.pop()
            for node in writes:
                self.finish_output(node, error)
            for node in loop.body:
                self.registers.pop(node, None)
                if group := self.groups.pop(node, None):
                    last[node] = accumulate(group, node.params)
                    if not self.counters and "every" not in node.params:
                        self.totals[node] = self.give(node, last[node]).value
        for node in walk(loop.body):
            self.wires[node] = Wire(None if error else last.get(node), error)
        return Wire(error=error)

    def iterate(self, loop, last):
        """Gives the loop's error, and leaves each node's last present value in `last`."""
        earlier, fills = len(self.raised), {}
        starved = [Error(node, END_OF_FILE) for node, count in self.block_counts(loop) if not count]
        if starved and loop.params.get("count") != 0:
            return self.raise_error(first_by_dependency_then_id(starved))
        for iteration in range(self.length_of(loop)):
            self.counters[-1], fills = iteration, dict(self.contents)
            self.iterations += len(self.counters) == 1
            self.run_all(loop.body)
            self.store_feedback(loop)
            self.note_last_values(loop.body, last)
            if self.error_since(earlier) or (loop.until and self.is_true(loop.until)):
                break
        if not self.error_since(earlier) and any(map(self.has_short_group, loop.body)):
            self.close(loop, fills, last)
        return self.error_since(earlier)

    def has_short_group(self, node):
        return "every" in node.params and node in self.groups

    def close(self, loop, fills, last):
        """A wire from a buffer gives what it did in the last iteration, but inner loops go on."""
        inner = [node for member in loop.body for node in walk(member.body)]
        carried = {node.ports.get("buffer") for node in inner}
        left = self.contents
        fills = {b: x if b in carried else fills.get(b, x) for b, x in left.items()}
        self.contents = dict(fills)
        self.note_last_values(self.run_closing_pass(loop), last)
        self.contents = left | {b: x for b, x in self.contents.items() if x is not fills[b]}

    def error_since(self, count):
        errors = [error for error in self.raised[count:] if error in self.uncleared]
        return first_by_dependency_then_id(errors)

    def note_last_values(self, nodes, last):
        for node in nodes:
            failed = node.body and self.wires[node].error and not self.error_into(node)
            for inner in walk([node]):
                if failed or self.wires[inner].value is not None:
                    last[inner] = self.wires[inner].value

    def store_feedback(self, loop):
        for node in loop.body:
            if node.stores and all(self.value_of(n) is not None for n in (node, node.stores)):
                self.registers[node] = self.value_of(node.stores)

    def run_closing_pass(self, loop):
        """Hands each short group to its readers. Gives the nodes that took part."""
        fresh, took_part, earlier = set(), [], len(self.raised)
        for node in loop.body:
            inputs = value_inputs(node)
            if node.type == "Feedback" and node in self.registers:
                inputs = {node.when}
            failed = any(self.wires[wire].error in self.raised[earlier:] for wire in node.inputs())
            if inputs & fresh or failed:
                self.run_all([node])
                took_part += walk([node])
            if self.has_short_group(node) and not failed:
                self.wires[node] = self.give(node, accumulate(self.groups.pop(node), node.params))
                took_part.append(node)
            fresh = {node for node in took_part if self.wires[node].value is not None}
        self.closed.update(walk(loop.body))
        return [node for node in loop.body if node in took_part]

    def finish_output(self, node, error):
        stack, path = self.stacks.pop(node), node.params["path"]
        if not error:
            self.outputs[path] = np.array(stack)
        elif stack:
            self.outputs[partial_path(node)] = np.array(stack)
