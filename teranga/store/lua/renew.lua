-- Extends a lease, if the token still holds it.
--
-- KEYS[1] lease, KEYS[2] due: see post.lua
-- ARGV: conversation, token, lease ms
if redis.call('GET', KEYS[1]) ~= ARGV[2] then
  return 0
end
local time = redis.call('TIME')
redis.call('PEXPIRE', KEYS[1], ARGV[3])
redis.call('ZADD', KEYS[2], time[1] * 1000 + math.floor(time[2] / 1000) + ARGV[3], ARGV[1])
return 1
