-- Starts a rebuild at version ARGV[1] with token ARGV[2], for at most ARGV[3] ms, unless the window
-- is there already or on its way. From now on deliveries land in it.
local key = KEYS[1]
local current = head(key)
if current and current >= tonumber(ARGV[1]) then return 0 end
redis.call('DEL', key)
redis.call('ZADD', key, '+inf', 'v' .. ARGV[1] .. ':' .. ARGV[2], '-inf', 'end')
redis.call('PEXPIRE', key, ARGV[3])
return 1
