"""Tab completion for shells."""

import click
from click.shell_completion import get_completion_class


@click.command(
    epilog="""\b
Examples:
  alveary completion bash >> ~/.bashrc
  alveary completion zsh >> ~/.zshrc
  alveary completion fish > ~/.config/fish/completions/alveary.fish""",
)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands and options."""
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "alveary", "_ALVEARY_COMPLETE").source())
