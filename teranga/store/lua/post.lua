-- Appends letters (perhaps none) to a mailbox and makes sure that a worker will look at it.
--
-- KEYS[1] mailbox  list    "<arrival ms>|<JSON>", oldest first; gone when empty
-- KEYS[2] lease    string  the holder's token; expires unless renewed
-- KEYS[3] due      zset    conversation -> when the sweeper must look; removed when quiet
-- KEYS[4] again    set     conversations woken while their lease was held; removed on release
-- KEYS[5] places   hash    conversation -> the number of its last job; removed when quiet
-- KEYS[6] issued   string  how many jobs were ever enqueued; never expires
-- KEYS[7] queue    list    RQ's queue
-- KEYS[8] job      hash    RQ's job; deleted when run, else expires
-- ARGV: conversation, grace ms, job id, job expiry s, n, n job fields and values, letters...
local conversation, job_fields = ARGV[1], tonumber(ARGV[5])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

for i = 6 + job_fields, #ARGV do
  redis.call('RPUSH', KEYS[1], string.format('%.0f|', now) .. ARGV[i])
end

if redis.call('EXISTS', KEYS[2]) == 1 then
  redis.call('SADD', KEYS[4], conversation)
  return 0
end
redis.call('ZADD', KEYS[3], now + ARGV[2], conversation)

-- The queue is first in, first out, so a job still waits if fewer jobs than its number have
-- left. One job is enough: a customer who floods takes one place in the queue, not thousands.
local place = tonumber(redis.call('HGET', KEYS[5], conversation) or 0)
local left = tonumber(redis.call('GET', KEYS[6]) or 0) - redis.call('LLEN', KEYS[7])
if place > 0 and place > left then
  return 0
end
redis.call('HSET', KEYS[5], conversation, redis.call('INCR', KEYS[6]))
redis.call('HSET', KEYS[8], unpack(ARGV, 6, 5 + job_fields))
redis.call('EXPIRE', KEYS[8], ARGV[4])
redis.call('RPUSH', KEYS[7], ARGV[3])
return 1
