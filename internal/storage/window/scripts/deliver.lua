-- Adds one entry to each inbox that exists, also to one being built. ARGV: the size, time and member.
local size = tonumber(ARGV[1])
for _, key in ipairs(KEYS) do
  add(key, ARGV[2], ARGV[3], size)
end
return 0
