import signal

from crowdqc_django import conf
from crowdqc_django.commands.startup import DataDir, console
from crowdqc_django.commands.worker import AliveFile, load_worker
from crowdqc_plugin.errors import CrowdqcError


def run(data_dir: DataDir = None, alive_file: AliveFile = None) -> None:
    """Send the work that is due to workers that run with --no-scheduler. Several may run.

    Example: CROWDQC_REDIS_URL=redis://127.0.0.1:6379/0 crowdqc scheduler
    """
    if not conf.redis_url():
        raise CrowdqcError("A scheduler needs CROWDQC_REDIS_URL to reach the workers.")
    pulse = load_worker(data_dir, alive_file).pulse("scheduler")
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: pulse.stopping.set())
    console.print("crowdqc scheduler is running.")
    pulse.start()
    pulse.join()
