-- One list is one sorted set, so that a flush or an eviction takes its ids and its state together.
-- A score is a double and cannot hold an id: all scores are 0, and the members sort as text. From the bottom:
--
--   <id>!<second>        the cut, if any: rows with this id or a lower one may be missing
--   <id>+<second>        an id in 16 hex digits, and when a writer last added it (0 if a rebuild did)
--   ~b<micros><token>    the state, if any: a rebuild began then,
--   ~r<micros>           or the list is ready, and its rebuild began then
--
-- A ready list has every row above the cut. It may have more: readers check each row.

local GRACE_SECONDS = 60 -- how long after a writer's add its commit may still be unseen by a rebuild
local REBUILD_MICROS = 10e6 -- when another reader may take a rebuild over
local KEEP_SECONDS = 120

local key = KEYS[1]
local clock = redis.call('TIME')
local second = clock[1]
local micros = second .. string.format('%06d', clock[2])

local function idOf(member) return member:sub(1, 16) end

local function findState() return redis.call('ZRANGEBYLEX', key, '[~', '+')[1] end

local function beganAt(state) return state:sub(3, 18) end

local function findCut()
  local lowest = redis.call('ZRANGE', key, 0, 0)[1]
  return lowest and lowest:sub(17, 17) == '!' and lowest or nil
end

-- Adds first: a full Redis refuses a script only at its first write.
local function replace(old, new)
  redis.call('ZADD', key, 0, new)
  if old and old ~= new then redis.call('ZREM', key, old) end
  return new
end

local function trim(length)
  local excess = redis.call('ZLEXCOUNT', key, '-', '(~') - length
  if excess > 0 then
    local highest = redis.call('ZRANGE', key, excess - 1, excess - 1)[1]
    redis.call('ZREMRANGEBYRANK', key, 0, excess - 1)
    redis.call('ZADD', key, 0, idOf(highest) .. '!' .. second)
  end
  redis.call('EXPIRE', key, KEEP_SECONDS)
end

-- Lua's own comparison of text follows the server's locale, and its numbers hold 53 bits.
local function above(id, cut)
  if not cut then return true end
  local high, cutHigh = tonumber(id:sub(1, 8), 16), tonumber(cut:sub(1, 8), 16)
  return high > cutHigh or (high == cutHigh and tonumber(id:sub(9, 16), 16) > tonumber(cut:sub(9, 16), 16))
end

local operations = {}

-- A write, so that a full or read-only Redis counts as down.
function operations.probe()
  redis.call('SET', key, '', 'PX', 1)
  return 'ok'
end

-- Arguments: length, ids. Also adds to a list that is not ready, for the rebuild that may be reading the shards now.
function operations.add()
  local cut = findCut()
  for i = 3, #ARGV do
    local id = ARGV[i]
    if above(id, cut) then
      redis.call('ZADD', key, 0, id .. '+' .. second)
      redis.call('ZREMRANGEBYLEX', key, '[' .. id .. '+', '(' .. id .. '+' .. second)
    else
      cut = replace(cut, idOf(cut) .. '!' .. second)
    end
  end
  trim(tonumber(ARGV[2]))
  return 'ok'
end

-- Arguments: greatest age in micros, a token, the id to start below or '~', count.
-- Gives 'all' or 'some' and the ids; 'rebuild' if the caller is to rebuild the list; 'busy' if another is doing so.
function operations.read()
  local state = findState()
  local age = state and micros - beganAt(state) or -1
  if age >= 0 and state:sub(2, 2) == 'r' and age < tonumber(ARGV[2]) then
    local cut = findCut()
    local lowest = cut and '(' .. cut or '-'
    local members = redis.call('ZREVRANGEBYLEX', key, '(' .. ARGV[4], lowest, 'LIMIT', 0, ARGV[5])
    local reply = { (cut or #members == tonumber(ARGV[5])) and 'some' or 'all' }
    for i, member in ipairs(members) do reply[i + 1] = idOf(member) end
    return table.concat(reply, ' ')
  end
  if age >= 0 and state:sub(2, 2) == 'b' and age < REBUILD_MICROS then return 'busy' end
  replace(state, '~b' .. micros .. ARGV[3])
  redis.call('EXPIRE', key, KEEP_SECONDS)
  return 'rebuild'
end

-- Arguments: length, the token, the newest length + 1 ids on the shards.
function operations.merge()
  local state = findState()
  -- Without the token the list was lost meanwhile, with what writers had added, or a later rebuild has it.
  if not state or state:sub(19) ~= ARGV[3] then return 'lost' end
  local missing = {}
  for i = 4, #ARGV do missing[ARGV[i]] = true end
  local settled = tonumber(state:sub(3, 12)) - GRACE_SECONDS
  for _, member in ipairs(redis.call('ZRANGEBYLEX', key, '-', '(~')) do
    if member:sub(17, 17) == '+' and missing[idOf(member)] then
      missing[idOf(member)] = nil
    elseif tonumber(member:sub(18)) < settled then
      redis.call('ZREM', key, member)
    end
  end
  local cut = findCut()
  for id in pairs(missing) do
    if above(id, cut) then redis.call('ZADD', key, 0, id .. '+0') end
  end
  trim(tonumber(ARGV[2]))
  -- Last, as a script that fails keeps what it has done.
  replace(state, '~r' .. beganAt(state))
  return 'ok'
end

return operations[ARGV[1]]()
