-- Takes a conversation's lease and reads its mailbox. Returns nil if another holds it.
--
-- KEYS[1] mailbox, KEYS[2] lease, KEYS[3] due, KEYS[4] again: see post.lua
-- KEYS[5] tries  hash  conversation -> leases taken since one ended well; removed when one does
-- KEYS[6] standstill  string  while it exists no lease is given; expires unless renewed
-- ARGV: conversation, token, lease ms, most letters to read
if redis.call('EXISTS', KEYS[6]) == 1 or not redis.call('SET', KEYS[2], ARGV[2], 'NX', 'PX', ARGV[3]) then
  return nil
end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

-- Due just as the lease would lapse: that is how the sweeper finds a dead holder's work.
redis.call('ZADD', KEYS[3], now + ARGV[3], ARGV[1])
redis.call('SREM', KEYS[4], ARGV[1])
return {now, redis.call('HINCRBY', KEYS[5], ARGV[1], 1), redis.call('LRANGE', KEYS[1], 0, ARGV[4] - 1)}
