-- Applies one change to each key, if that window is at the version just before. Any other window
-- stays behind, and so is not used. ARGV: the size, then version, time, member and "add" or
-- "remove" for each key.
local size = tonumber(ARGV[1])
for i, key in ipairs(KEYS) do
  local version, time, member, verb = unpack(ARGV, 4 * i - 2, 4 * i + 1)
  local current, token, old = head(key)
  if token == '' and current == version - 1 then
    set_head(key, old, version)
    -- A rebuild may have read a later state, in which the member has another time.
    redis.call('ZREM', key, member)
    if verb == 'add' then add(key, time, member, size) end
    if redis.call('ZCARD', key) == 1 then redis.call('DEL', key) end
  end
end
return 0
