-- Ends a rebuild, if it is still this one. ARGV: the version, token, lifetime in ms, size, "end" if
-- the entries are the whole list, then time and member of each entry, oldest first.
local key, size = KEYS[1], tonumber(ARGV[4])
local _, token, old = head(key)
if token ~= ARGV[2] then return 0 end

local delivered = redis.call('ZRANGE', key, '0', '-1', 'WITHSCORES')
local lowest = delivered[1]
for i = 6, #ARGV, 200 do
  redis.call('ZADD', key, unpack(ARGV, i, math.min(i + 199, #ARGV)))
end
for i = 1, #delivered, 2 do
  local member, time = delivered[i], delivered[i + 1]
  if is_marker(member) and not has_marker_from(key, time, member) then redis.call('ZADD', key, time, member) end
end

-- Deliveries may have raised the horizon meanwhile. The newer of the two holds.
local cut = redis.call('ZRANK', key, lowest)
if ARGV[5] ~= 'end' then cut = math.max(cut, redis.call('ZRANK', key, ARGV[7])) end
cut = math.max(cut, redis.call('ZCARD', key) - size - 1)
if cut > 0 then redis.call('ZREMRANGEBYRANK', key, '0', cut - 1) end

set_head(key, old, ARGV[1])
redis.call('PEXPIRE', key, ARGV[3])
return 1
