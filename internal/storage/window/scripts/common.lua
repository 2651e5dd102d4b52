-- A window is a sorted set of three sorts of member:
--   the head at +inf: "v<version>", or "v<version>:<token>" while it is being built
--   entries, scored by time: a 16-digit id and a letter for its kind, so that ties sort by id
--   "end" at -inf, if the list has nothing older than the oldest entry
-- The lowest member is the horizon: the window holds every entry of the list from there up.
-- Trimming therefore raises the horizon by itself, and eviction takes all or nothing.

local function head(key)
  local member = redis.call('ZRANGE', key, '-1', '-1')[1]
  if not member then return nil end
  local version, token = string.match(member, '^v(%d+):?(.*)$')
  return tonumber(version), token, member
end

local function set_head(key, old, version)
  redis.call('ZADD', key, '+inf', 'v' .. version)
  redis.call('ZREM', key, old)
end

-- Reports whether a member is a marker of reposts. Unlike other entries, a marker moves, and only upwards.
local function is_marker(member)
  return string.sub(member, -1) == 'm'
end

-- Reports whether a window has a marker at this time or above.
local function has_marker_from(key, time, member)
  local current = is_marker(member) and redis.call('ZSCORE', key, member)
  return current and tonumber(current) >= tonumber(time)
end

-- Adds an entry to a window that exists, unless it lies below the horizon, and keeps size members
-- beside the head.
local function add(key, time, member, size)
  local before = redis.call('ZCARD', key)
  if before == 0 or has_marker_from(key, time, member) or redis.call('ZADD', key, time, member) == 0 then return end
  if before == size + 1 then
    redis.call('ZREMRANGEBYRANK', key, '0', '0')
  elseif before > size then
    redis.call('ZREMRANGEBYRANK', key, '0', before - size - 1)
  elseif redis.call('ZRANK', key, member) == 0 then
    redis.call('ZREM', key, member)
  end
end
