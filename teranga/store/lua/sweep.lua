-- Returns the conversations that are due and have no job waiting. All that it looked at are put
-- off by the grace time, so that two sweepers do not both wake them.
--
-- KEYS[1] due, KEYS[2] places, KEYS[3] issued, KEYS[4] queue: see post.lua
-- ARGV: grace ms, most conversations to look at
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local left = tonumber(redis.call('GET', KEYS[3]) or 0) - redis.call('LLEN', KEYS[4])
local forgotten = {}
for _, conversation in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], '-inf', now, 'LIMIT', 0, ARGV[2])) do
  redis.call('ZADD', KEYS[1], now + ARGV[1], conversation)
  local place = tonumber(redis.call('HGET', KEYS[2], conversation) or 0)
  if place == 0 or place <= left then
    table.insert(forgotten, conversation)
  end
end
return forgotten
