"""The end of a script."""

from threpl import system
from threpl.bridge.context import Context


def finish(context: Context, is_success: bool) -> bool:
    """For `os.exit`. Gives whether other threads are still running."""
    context.finish(is_success)
    if context.parent:
        finish(context.parent, False)
    return bool(context.threads or context.parent)


def exit_at_once(status: int) -> None:
    system.exit_at_once(status)


def take_losses(context: Context) -> list[str]:
    losses = context.losses.copy()
    context.losses.clear()
    return losses
