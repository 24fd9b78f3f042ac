"""Failures, and how they are put to the user."""


class ClusterError(Exception):
    """A failure whose message is meant for the user."""


class UsageError(ClusterError):
    """The request itself is at fault."""


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, ClusterError) else f"{type(error).__name__}: {error}"
