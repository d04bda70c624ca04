"""Running totals of what workers did. They are in Redis, so that they add up across processes."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from redis import Redis, RedisError

TURN_BUCKETS = (0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, float("inf"))
# A hash that never expires. A field is a name and its labels, separated by spaces.
_KEY = "teranga:counters"


@dataclass(frozen=True)
class Totals:
    # By route and outcome, which are "none" for a turn that the bot left to a person.
    turns: Counter[tuple[str, ...]]
    # By channel and status: each try at a send, and each failure that a provider reported later.
    sends: Counter[tuple[str, ...]]
    # How many turns fell in each of `TURN_BUCKETS`, and in no lower one.
    durations: list[int]
    turn_seconds: float


def count_turn(redis: Redis, route: str | None, outcome: str | None, seconds: float) -> None:
    bucket = next(bound for bound in TURN_BUCKETS if seconds <= bound)
    with suppress(RedisError), redis.pipeline() as pipeline:
        pipeline.hincrby(_KEY, f"turns {route or 'none'} {outcome or 'none'}")
        pipeline.hincrby(_KEY, f"durations {bucket}")
        pipeline.hincrby(_KEY, "milliseconds", round(1000 * seconds))
        pipeline.execute()


def count_send(redis: Redis, channel: str, status: str) -> None:
    with suppress(RedisError):
        redis.hincrby(_KEY, f"sends {channel} {status}")


def totals(redis: Redis) -> Totals:
    found: dict[str, Counter[tuple[str, ...]]] = {
        name: Counter() for name in ("turns", "sends", "durations", "milliseconds")
    }
    for field, value in redis.hgetall(_KEY).items():
        name, *labels = (field.decode() if isinstance(field, bytes) else field).split()
        found.setdefault(name, Counter())[tuple(labels)] = int(value)
    durations = [found["durations"][(str(bound),)] for bound in TURN_BUCKETS]
    return Totals(found["turns"], found["sends"], durations, found["milliseconds"][()] / 1000)
