-- Gives the head, then members and scores from time ARGV[1] down, as one string of words. It gives
-- ARGV[2] members beyond those of that very time, which the caller may have to skip. An empty time is the top.
local key, time = KEYS[1], ARGV[1]
if time == '' then
  local words = redis.call('ZREVRANGE', key, '0', ARGV[2], 'WITHSCORES')
  words[2] = words[1] -- in the place of the head's score
  return table.concat(words, ' ', 2)
end
local top = redis.call('ZRANGE', key, '-1', '-1')[1]
if not top then return '' end
local count = ARGV[2] + redis.call('ZCOUNT', key, time, time)
return top .. ' ' .. table.concat(redis.call('ZREVRANGEBYSCORE', key, time, '-inf', 'WITHSCORES', 'LIMIT', '0', count), ' ')
