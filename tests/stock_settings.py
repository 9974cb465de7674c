"""Label Studio's own settings, with nothing added and its outside calls switched off."""

import os

from crowdqc_django.host.environment import load_stock_settings

_stock = load_stock_settings()
globals().update({name: value for name, value in vars(_stock).items() if name.isupper()})
RQ_QUEUES = {name: {"UNIX_SOCKET_PATH": os.devnull, "DB": 0} for name in _stock.RQ_QUEUES}
