"""The mailbox and its lease against a model, under any order of posts, crashes and releases."""

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from producers import Producer
from teranga.domain.messages import Address
from teranga.store.lease import Leases
from teranga.store.mailbox import DUE, Mailboxes, lease_key

addresses = st.sampled_from([Address("api", "a"), Address("api", "a:b")])


class Machine(RuleBasedStateMachine):
    def __init__(self, redis):
        super().__init__()
        redis.flushall()
        self.redis, self.mailboxes = redis, Mailboxes(redis)
        self.leases = Leases(self.mailboxes, seconds=600)
        self.waiting, self.holder, self.stale = {}, {}, []
        self.posted = 0

    @rule(address=addresses, id_=st.sampled_from("xy"))
    def post(self, address, id_):
        self.posted += 1
        Producer(self.mailboxes).enqueue("api", address.customer, str(self.posted), id_)
        self.waiting.setdefault(address, []).append(str(self.posted))

    @rule(address=addresses)
    def take(self, address):
        lease = self.leases.take(address)
        assert (lease is None) == (address in self.holder)
        self.holder.setdefault(address, lease)

    @rule(address=addresses, commit=st.booleans())
    def finish(self, address, commit):
        if lease := self.holder.pop(address, None):
            if commit:
                self._remove(lease)
            self.leases.release(lease)

    @rule(address=addresses)
    def lapse(self, address):
        if lease := self.holder.pop(address, None):
            self.redis.delete(lease_key(address))
            self.stale.append(lease)

    @rule()
    def a_frozen_holder_wakes(self):
        for lease in self.stale:
            self.leases.renew(lease)
            assert not lease.held
            self._remove(lease)
            self.leases.release(lease)

    @rule()
    def a_job_is_lost(self):
        self.redis.lpop(self.mailboxes.queue.key)

    @rule()
    def time_passes_and_the_sweeper_runs(self):
        unheld = [a for a, texts in self.waiting.items() if texts and a not in self.holder]
        for address in unheld:
            self.redis.zadd(DUE, {address.key: 0}, xx=True)
        self.mailboxes.sweep()
        called = {job.args[0] for job in self.mailboxes.queue.jobs}
        assert {address.key for address in unheld} <= called

    @invariant()
    def mail_stays_in_order_and_due_until_it_is_removed(self):
        for address, texts in self.waiting.items():
            assert [letter.body["text"] for letter in self.mailboxes.peek(address, 100)] == texts
            assert not texts or self.redis.zscore(DUE, address.key) is not None

    @invariant()
    def only_its_holder_ends_a_lease(self):
        for address, lease in self.holder.items():
            assert self.redis.get(lease_key(address)) == lease.token.encode()

    def _remove(self, lease):
        self.mailboxes.remove(lease.address, lease.letters)
        done = {letter.body["text"] for letter in lease.letters}
        waiting = self.waiting.get(lease.address, [])
        self.waiting[lease.address] = [text for text in waiting if text not in done]


def test_the_mailbox_matches_its_model(redis):
    run_state_machine_as_test(lambda: Machine(redis))


def test_a_flood_takes_one_place_in_the_queue_and_its_job_holds_no_text(redis):
    redis.flushall()
    mailboxes = Mailboxes(redis)
    for _ in range(50):
        Producer(mailboxes).enqueue("api", "a", "confidentiel")
    [job] = mailboxes.queue.jobs
    assert (job.func_name, job.args, job.kwargs) == ("worker.jobs.attend", ["api:a"], {})
