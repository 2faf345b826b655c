"""What the language says a graph gives, worked out one node at a time with NumPy.

There are no devices, queues or storage here: only values, and what was last written to each buffer.
The nodes must come in an order in which they could run.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from graph_maker import Node, walk

from driver import DTYPES

RELEASES = ("Free", "ReleaseLibrary", "ReleaseDevice")
REFERENCES = ("device", "library", "buffer")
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


def floating(x):
    return x.astype("f4") if x.dtype.kind == "i" else x


def fft(x, inverse, norm):
    x = floating(x)
    transform = np.fft.rfft if x.dtype.kind == "f" else np.fft.ifft if inverse else np.fft.fft
    return transform(x, norm=norm).astype(np.result_type(x.dtype, "c8"))


def gemm(a, b, c=0, *, alpha, op_b, beta=0):
    product = floating(a) @ floating(b.T if op_b == "t" else b)
    return (alpha * product + beta * c).astype(product.dtype)


def inputs_of_loop(loop):
    inside = list(walk([loop]))
    return [wire for node in inside for wire in node.inputs() if wire not in inside]


class Model:
    def __init__(self, nodes, files):
        self.files = files
        self.wires = {}
        self.contents = {}  # of each buffer
        self.acquired = set()
        self.stacks = {}  # of each Write in the running loop
        self.iteration = None  # of the outermost loop

        self.outputs = {}
        self.runs, self.skipped = Counter(), Counter()
        self.iterations = 0
        self.uncleared = []
        self.warned = set()
        self.released = set()
        self.peak = 0  # the largest magnitude of any element
        self.run_all(nodes)

    def run_all(self, nodes):
        for node in nodes:
            self.wires[node] = self.run_loop(node) if node.type == "Loop" else self.run_node(node)

    def value_of(self, node):
        return self.contents.get(node) if node.type == "Allocate" else self.wires[node].value

    def run_node(self, node):
        error = first_error(self.wires[wire].error for wire in node.inputs())
        if node.type == "ClearError" or node.type in RELEASES:
            self.runs[node] += 1
            return Wire(error=self.run_regardless(node, error))
        values = [self.value_of(n) for port, n in node.ports.items() if port not in REFERENCES]
        if error or any(value is None for value in values):
            self.skipped[node] += 1
            return Wire(error=error)
        self.runs[node] += 1
        result = self.evaluate(node, values)
        if isinstance(result, Error):
            self.uncleared.append(result)
            return Wire(error=result)
        if result is not None:
            self.peak = max(self.peak, abs(result).max())
        if buffer := node.ports.get("buffer"):
            self.contents[buffer] = result.reshape(buffer.params["shape"])
            result = self.contents[buffer] if node.type == "Download" else result
        return Wire(result)

    def run_regardless(self, node, error):
        if node.type in RELEASES:
            if node.ports["in"] in self.acquired:
                self.released.add(node)
        elif error and node.params.get("code", error.code) == error.code:
            self.uncleared = [other for other in self.uncleared if other is not error]
            return None
        return error

    def evaluate(self, node, values):
        """Gives an array, an Error or None."""
        params = node.params
        match node.type:
            case "InitDevice" | "InitLibrary":
                self.acquired.add(node)
            case "Allocate":
                self.acquired.add(node)
                dtype = DTYPES[params["dtype"]]
                self.contents[node] = np.full(params["shape"], params["fill"], dtype)
            case "Download" | "Upload" | "Copy" | "Synchronize":
                return values[0]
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
        block = data[:, self.iteration * size :][:, :size]
        if block.shape[1] < size and node.params["tail"] == "error":
            return Error(node, END_OF_FILE)
        return np.pad(block, [(0, 0), (0, size - block.shape[1])])

    def length_of(self, loop):
        limits = [loop.params["count"]] if "count" in loop.params else []
        for node in loop.body:
            if "block" in node.params:
                samples = self.files[node.params["path"]].shape[1]
                whole, left = divmod(samples, node.params["block"])
                limits.append(whole + (left > 0 and node.params["tail"] != "drop"))
        return min(limits)

    def run_loop(self, loop):
        last = {}
        if error := first_error(self.wires[wire].error for wire in inputs_of_loop(loop)):
            self.skipped.update(walk([loop]))
        else:
            self.runs[loop] += 1
            writes = [node for node in loop.body if node.type == "Write"]
            self.stacks |= {node: [] for node in writes}
            error = self.iterate(loop, last)
            for node in writes:
                self.finish_output(node, error)
        for node in walk(loop.body):
            self.wires[node] = Wire(None if error else last.get(node), error)
        return Wire(error=error)

    def iterate(self, loop, last):
        """Gives the loop's error, and leaves each node's last present value in `last`."""
        outermost, earlier = self.iteration is None, set(self.uncleared)
        raised = []
        for iteration in range(self.length_of(loop)):
            if outermost:
                self.iteration = iteration
                self.iterations += 1
            self.run_all(loop.body)
            last |= {n: v for n in walk(loop.body) if (v := self.wires[n].value) is not None}
            if raised := [error for error in self.uncleared if error not in earlier]:
                break
        if outermost:
            self.iteration = None
        return first_by_dependency_then_id(raised)

    def finish_output(self, node, error):
        stack, path = self.stacks.pop(node), node.params["path"]
        if not error:
            self.outputs[path] = np.array(stack)
        elif stack:
            self.outputs[path.replace(".npy", ".partial.npy")] = np.array(stack)
