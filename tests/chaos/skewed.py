"""Runs a command on a clock that is wrong by the given number of seconds."""

import datetime
import sys
import time

if __name__ == "__main__":
    skew, true_ns = int(sys.argv.pop(1)), time.time_ns
    time.time_ns = lambda: true_ns() + skew * 10**9
    time.time = lambda: time.time_ns() / 10**9

    import rq.utils

    class Skewed(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.datetime.fromtimestamp(time.time(), tz)

    # RQ reads the time through `datetime`, which does not go through `time.time`.
    rq.utils.datetime = type(sys)("datetime")
    vars(rq.utils.datetime).update(vars(datetime), datetime=Skewed)

    from teranga.cli.main import main

    main()
