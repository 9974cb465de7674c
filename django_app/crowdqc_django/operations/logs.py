"""Keeping ordinary events out of the log, so that what is left deserves a look."""

import logging
import warnings

_ORDINARY = (401, 403, 404)


def quieten_loading() -> None:
    """Call this before Label Studio is loaded."""
    # It logs at debug level while it loads, unless logging is already set up.
    logging.basicConfig(level=logging.WARNING)
    warnings.filterwarnings("ignore", "Accessing the database during app initialization")
    # It stores the key that it makes, and warns again if it cannot.
    logging.getLogger("core.utils.secret_key").addFilter(
        lambda record: "Will generate a random key" not in record.getMessage()
    )


def quieten_requests() -> None:
    for name in ("django.request", "core.utils.common"):
        logging.getLogger(name).addFilter(_worth_logging)
    # Label Studio gives both loggers the same handler, which prints each of Django's lines twice.
    django = logging.getLogger("django")
    if set(django.handlers) >= set(logging.root.handlers):
        django.propagate = False


def _worth_logging(record: logging.LogRecord) -> bool:
    """Being refused, or finding no task, is part of labelling. LOG_LEVEL=INFO shows it."""
    error = record.exc_info[1] if record.exc_info else None
    status = getattr(record, "status_code", None) or getattr(error, "status_code", None)
    ordinary = status in _ORDINARY or type(error).__name__ == "Http404"
    return not ordinary or logging.root.isEnabledFor(logging.INFO)


def show_jobs() -> None:
    """A line for each job, in a process that does nothing else."""
    logger = logging.getLogger("crowdqc")
    logger.setLevel(min(logger.getEffectiveLevel(), logging.INFO))
