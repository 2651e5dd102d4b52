-- Gives the head, then members and scores from time ARGV[1] down, as one string of words. It gives
-- ARGV[2] members beyond those of that very time, which the caller may have to skip.
local key, time = KEYS[1], ARGV[1]
local top = redis.call('ZRANGE', key, '-1', '-1')[1]
if not top then return '' end
local count = ARGV[2] + redis.call('ZCOUNT', key, time, time)
return top .. ' ' .. table.concat(redis.call('ZREVRANGEBYSCORE', key, time, '-inf', 'WITHSCORES', 'LIMIT', '0', count), ' ')
