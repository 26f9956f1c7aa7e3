"""The command line: the only code that prints, prompts or exits."""

import errno
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from blueprintgen import __version__
from blueprintgen.cli.printing import print_findings
from blueprintgen.findings import InputError

# Each is a module beside this one with a `command`, imported only when it is asked for.
COMMANDS = {
    "new": "Write a spec, and generate a checked blueprint from it.",
    "generate": "Regenerate the files beside each spec.",
    "check": "Find what would fail in any blueprint.",
    "show": "Show what any blueprint builds.",
    "diff": "Say what a new blueprint does to a live cluster.",
    "review": "Say what a pull request does to every cluster.",
    "import": "Write a spec from a blueprint, or from xpk's commands.",
    "preflight": "Ask the project whether a blueprint would deploy.",
    "size": "Find the presets with enough bandwidth for a job.",
    "presets": "List the presets, or describe one.",
    "explain": "Explain the id in a message, or list the rules.",
    "schema": "Print the JSON Schema of a spec, for editors.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        command: click.Command = import_module(f"{__name__}.{module}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as refused:
            print_findings(refused.findings, err=True)
            ctx.exit(1)
        except OSError as failure:
            if failure.errno != errno.ENOSPC:
                raise
            raise click.ClickException(f"cannot write the output: {failure.strerror}") from None


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="blueprintgen")
def main() -> None:
    """Write and check Cluster Toolkit blueprints for GPU and TPU clusters.

    \b
    Example:
      blueprintgen new --preset a4-slurm
    """
