"""Builds antichess tablebases with antitb on a Dask cluster."""

from ._antitb import Antitb
from ._driver import Event, Report, generate
from ._errors import ClusterError
from ._graph import Graph

__all__ = ["Antitb", "ClusterError", "Event", "Graph", "Report", "generate"]
