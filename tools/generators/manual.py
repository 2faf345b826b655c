"""The man page."""

from collections.abc import Iterator

from .program import NOTICE, Command, Program

DESCRIPTION = r""".SH DESCRIPTION
A graph is a YAML file of nodes and the wires between them.
.B labwire
checks it, adds the steps that it leaves out, and runs it.
Data goes to standard output, and messages to standard error.
.PP
.B \-\-help
after a command lists its options and, after a graph, that graph's controls too."""

TAIL = r""".SH EXIT STATUS
.TP
0
Success, perhaps with warnings.
.TP
1
The run failed. Also a missing or damaged data file, or a missing device.
.TP
2
Bad usage or a bad graph. Nothing ran.
.TP
3
The device is lost, and only a new process can use it.
.SH SIGNALS
SIGINT, SIGTERM or SIGHUP asks a run to stop; under nohup, SIGHUP does nothing.
It completes the iterations that have started, releases everything and writes the report.
Then it dies by that signal.
A second SIGINT or SIGTERM kills at once.
.SH ENVIRONMENT
.TP
.B LABWIRE_MODULE_PATH
Folders, separated by colons, that are searched first for the modules of back ends and file formats.
.TP
.B NO_COLOR
If it is set and not empty, messages have no colour on a terminal either.
.TP
.B XDG_CACHE_HOME
Compiled kernels are kept under this folder, by default
.IR ~/.cache .
.SH FILES
.TP
.I share/labwire/docs
Under the installation's prefix: the manual.
.TP
.I share/labwire/graphs
Example graphs, the schema for editors, and in
.I lib
the subgraphs that any graph can call.
.SH EXAMPLES
The spectrum of each block of a recording:
.PP
.in +4n
.EX
labwire: 1
controls:
  input: signals.npy
nodes:
  read:  {type: Read, path: $input, block: 4096}
  fft:   {type: FFT, in: read}
  write: {type: Write, in: fft, path: spectra.npy}
.EE
.in
.PP
Saved as
.IR fft.yaml ,
it runs with
.PP
.in +4n
.EX
labwire run fft.yaml \-\-set input=take.wav
.EE
.in
"""


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-")
    return r"\&" + escaped if text.startswith((".", "'")) else escaped


def section(command: Command) -> Iterator[str]:
    yield f".SS labwire {roff(command.synopsis)}"
    yield roff(command.summary)
    for option in command.options:
        names = ", ".join(rf"\fB{roff(name)}\fR" for name in option.spellings())
        yield ".TP"
        yield rf"{names} \fI{roff(option.value)}\fR" if option.value else names
        yield roff(f"{option.help[:1].upper()}{option.help[1:]}.")


def page(program: Program) -> str:
    lines = [rf".\" {NOTICE}", f'.TH LABWIRE 1 "" "{program.version}" "User Commands"']
    lines += [".SH NAME", r"labwire \- run dataflow graphs on a GPU or the CPU", ".SH SYNOPSIS"]
    for synopsis in [*(command.synopsis for command in program.commands), "--help | --version"]:
        lines += [rf"\fBlabwire\fR {roff(synopsis)}", ".br"]
    lines[-1:] = [DESCRIPTION, ".SH COMMANDS"]
    for command in program.commands:
        lines += section(command)
    lines += [".SH NODE TYPES", r"\fBlabwire nodes\fR \fITYPE\fR lists the keys of one."]
    for each in program.types:
        lines += [".TP 16", f".B {each['name']}", roff(each["summary"])]
    return "\n".join([*lines, TAIL])
