-- Lets a lease go, checking for new mail in the same step. Returns 1 if there is work now.
--
-- KEYS[1] mailbox, KEYS[2] lease, KEYS[3] due, KEYS[4] again, KEYS[5] places: see post.lua
-- KEYS[6] tries: see take.lua
-- ARGV: conversation, token, ms until it is due again (0: no wait), 1 if the turn crashed
local conversation, wait = ARGV[1], tonumber(ARGV[3])
if redis.call('GET', KEYS[2]) ~= ARGV[2] then
  return 0
end
redis.call('DEL', KEYS[2])
if ARGV[4] ~= '1' then
  redis.call('HDEL', KEYS[6], conversation)
end
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local woken = redis.call('SREM', KEYS[4], conversation) == 1
if woken or (wait == 0 and redis.call('EXISTS', KEYS[1]) == 1) then
  redis.call('ZADD', KEYS[3], now, conversation)
  return 1
elseif wait > 0 then
  redis.call('ZADD', KEYS[3], now + wait, conversation)
else
  redis.call('ZREM', KEYS[3], conversation)
  redis.call('HDEL', KEYS[5], conversation)
end
return 0
