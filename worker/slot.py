"""An RQ worker that can run as one thread among many. The overrides are tied to RQ's version."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from redis import RedisError
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.serializers import JSONSerializer
from rq.worker import WorkerStatus

from teranga.domain.messages import Address
from teranga.store.mailbox import QUEUE_NAME
from teranga.store.redis_client import connect
from worker.jobs import ATTENDANT

_HEARTBEAT_SECONDS = 10
_RECONNECT_SECONDS = 0.5


class Slot(SimpleWorker):
    def __init__(self, redis_url: str, stopping: threading.Event) -> None:
        # A client of its own: a slot blocks its connection while it waits for a job.
        super().__init__(
            [QUEUE_NAME], connection=connect(redis_url), serializer=JSONSerializer, worker_ttl=30
        )
        self._stopping = stopping
        self._next_heartbeat = 0.0

    def _install_signal_handlers(self) -> None:
        """Signals belong to the process's main thread."""

    def subscribe(self) -> None:
        """RQ's remote commands would signal the whole process, and their thread hangs at exit."""

    def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
        """RQ beats three times a job, and Redis would sync each beat to disk."""
        if time.monotonic() >= self._next_heartbeat:
            self._next_heartbeat = time.monotonic() + _HEARTBEAT_SECONDS
            with suppress(RedisError):
                super().heartbeat(timeout, pipeline)

    def dequeue_job_and_maintain_ttl(
        self,
        timeout: int | None,  # noqa: ARG002
        max_idle_time: int | None = None,  # noqa: ARG002
    ) -> tuple[Job, Queue] | None:
        """Wait a second at a time, so as to notice a stop. None ends the slot."""
        with suppress(RedisError):
            while not self._stopping.is_set():
                self.heartbeat()
                with suppress(DequeueTimeout):
                    return self.queue_class.dequeue_any(
                        self.queues, 1, connection=self.connection, serializer=self.serializer
                    )
        return None

    def execute_job(self, job: Job, queue: Queue) -> None:
        """Run the job with none of RQ's registries: the sweeper, not RQ, recovers lost work."""
        with suppress(RedisError), self.connection.pipeline() as pipeline:
            pipeline.lrem(queue.intermediate_queue_key, 1, job.id)
            pipeline.delete(job.key)
            self.set_state(WorkerStatus.BUSY, pipeline)
            pipeline.execute()
        job.perform()
        with suppress(RedisError), self.connection.pipeline() as pipeline:
            self.increment_successful_job_count(pipeline)
            self.set_state(WorkerStatus.IDLE, pipeline)
            pipeline.execute()


def run_slot(redis_url: str, attend: Callable[[Address], None], stopping: threading.Event) -> None:
    """Keep one slot working until the process stops, across any number of Redis restarts."""
    ATTENDANT.set(attend)
    while not stopping.is_set():
        with suppress(RedisError):
            slot = Slot(redis_url, stopping)
            with slot.connection:
                slot.work(logging_level="WARNING")
        stopping.wait(_RECONNECT_SECONDS)
