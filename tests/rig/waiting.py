import time


def until(condition, seconds=60, what=None):
    """Poll until the condition is truthy, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            where = condition.__code__
            raise AssertionError(
                f"never happened: {what or (where.co_filename, where.co_firstlineno)}"
            )
        time.sleep(0.03)
    return value
