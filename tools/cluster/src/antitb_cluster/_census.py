"""The workers of a Dask cluster, and the memory that each has for jobs."""

import proclimits
from distributed import Client, system

from ._errors import ClusterError, describe
from ._placement import Worker

MEMORY = "MEMORY"
"""The Dask resource in which a worker offers memory, in bytes."""


def memory_limit() -> int:
    """The most memory that this process and its children can have."""
    # Dask knows the machine's memory and RLIMIT_RSS, but of cgroups only the topmost, and no
    # Windows job. The raw limit is there even where no usage can be read to go with it.
    limits = [system.memory_limit(), proclimits.describe().raw_memory_limit]
    return min(limit for limit in limits if limit is not None)


def usable_memory(limit: int) -> int:
    """What jobs may have of a limit. The rest is for Dask, transfers and the system."""
    return limit * 4 // 5


class Census:
    """Lists the workers, and asks each for its memory limit when it is first seen."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._limits: dict[str, int] = {}

    def workers(self) -> list[Worker]:
        """Every worker, as if it were idle. One that offers no memory has 0."""
        found = self._client.scheduler_info(n_workers=-1)["workers"]
        offers = {address: int(info["resources"].get(MEMORY, 0)) for address, info in found.items()}
        self._update_limits({address for address, offer in offers.items() if offer})
        workers = []
        for address, offer in offers.items():
            limit = self._limits.get(address, 0)
            # Dask starts nothing on a worker that is paused or retiring.
            slots = found[address]["nthreads"] if found[address]["status"] == "running" else 0
            workers.append(Worker(address, slots, offer if offer < limit else usable_memory(limit)))
        return workers

    def _update_limits(self, addresses: set[str]) -> None:
        self._limits = {known: limit for known, limit in self._limits.items() if known in addresses}
        new = list(addresses - self._limits.keys())
        if not new:
            return
        answers = self._client.run(memory_limit, workers=new, on_error="return")
        for address, answer in answers.items():
            if isinstance(answer, int):
                self._limits[address] = answer
            # A worker that can't be reached has gone by the next census, or is asked again.
            elif not isinstance(answer, OSError):
                raise ClusterError(
                    f"the worker at {address} cannot run jobs; it needs the driver's version of "
                    f"antitb-cluster: {describe(answer)}"
                )
