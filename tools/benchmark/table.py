"""The results of a workload as text."""

from benchmark.results import Comparison, Figure, Results

VERDICTS = {True: "met", False: "MISSED", None: "not judged at this size"}


def format_figure(figure: Figure) -> str:
    spread = f"{min(figure.samples):.4g} to {max(figure.samples):.4g}"
    return f"{figure.median:>9.4g} {figure.unit:<8} {spread if len(figure.samples) > 1 else ''}"


def format_comparison(comparison: Comparison) -> str:
    target = f"target {comparison.target:g}"
    return f"{comparison.ratio:>9.3f} {'times':<8} {target}: {VERDICTS[comparison.met]}"


def format_results(results: Results) -> str:
    rows = [(name, format_figure(figure)) for name, figure in results.figures.items()]
    rows += [(f"against {each.peer}", format_comparison(each)) for each in results.comparisons]
    rows += [(name, f"  skipped: {reason}") for name, reason in results.skipped.items()]
    rows += [(name, f"   FAILED: {reason}") for name, reason in results.failed.items()]
    width = max(len(name) for name, _ in rows)
    lines = [f"  {name:<{width}} {text}".rstrip() for name, text in rows]
    return "\n".join([f"{results.workload}: {results.description}", *lines, ""])
